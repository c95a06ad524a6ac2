# How people ask for Olaf's clips, gaits and sounds in `olaf direct`. Each one's name, and a clip's
# own `description`, count too. Model-written.
format: 1

clips:
  bow: [take a bow, bows, bowing, give a bow, give a little bow, bow politely, curtsy,
        thank the audience with a bow, bend at the waist, show respect]
  cheer: [cheers, cheering, celebrate, hooray, raise both arms, throw your arms in the air,
          put your hands up, raise your arms, be happy, look happy, act excited, show joy, rejoice,
          get excited, ta da, strike a victory pose, be delighted]
  curious: [look curious, be curious, tilt your head, cock your head to one side, lean in,
            look puzzled, act confused, look interested, inspect something, wonder, think, ponder,
            take a closer look, look thoughtful, show curiosity]
  dance: [dances, dancing, do a dance, do a little dance, sway, sway from side to side, boogie,
          groove, bust a move, wiggle, dance to the music, show your dance moves]
  hug: [hugs, give a hug, give me a warm hug, offer a hug, ask for a hug, embrace, cuddle,
        open your arms, spread your arms wide, hug yourself, open your arms for a hug]
  laugh: [laughs, laughing, giggle, chuckle, laugh out loud, burst out laughing, have a good laugh,
          crack up, find it funny, chortle, snicker, laugh at a joke, smile, grin, throw your head back, be amused]
  look_around: [looks around, looking around, look about, glance around, look both ways,
                scan the room, search the area, check your surroundings, survey the scene,
                look from side to side, have a look around, look for someone, see if anyone is there,
                check that the coast is clear, look around the room]
  sad: [be sad, look sad, act sad, feel sad, sigh, let out a sigh, cry, sob, sulk, mope, droop,
        hang your head, look disappointed, be upset, look unhappy, slump, make a sad face,
        look gloomy, pout]
  shrug: [shrugs, shrugging, shrug your shoulders, give a shrug, act like you don't know,
          show that you have no idea, look unsure, be indifferent, who knows]
  sleepy: [yawn, yawns, look sleepy, act tired, be drowsy, doze off, nod off, fall asleep, stretch,
           go to sleep, take a nap, look exhausted, look bored, give a big yawn]
  surprised: [be surprised, look surprised, act surprised, gasp, be startled, look shocked, flinch,
              be amazed, look astonished, act scared, get a fright, show surprise,
              jump in surprise, gasp in shock, recoil]
  wave: [waves, waving, wave hello, wave goodbye, wave your hand, wave your arm, wave with your hand,
         give a wave, greet, greet the audience, greet everyone, welcome the guests, wave hi,
         bid farewell, wave at someone]
  step_dance: [step dance, dance with your feet, tap dance, do a jig, do some fancy footwork,
               do a dance with steps, dance a two step]
  twirl: [twirls, do a twirl, spin, spins, spinning, spin around, do a spin, pirouette, whirl,
          spin in a circle, twirl around, spin on the spot]
  deep_bow: [bow deeply, take a deep bow, bow low, give a low bow, a grand bow, a big bow,
             bow all the way down, a sweeping theatrical bow]
  stamp: [stamps, stamp your foot, stomp, stomp your feet, stomping, be angry, act angry,
          throw a tantrum, look annoyed, show frustration]
  tiptoe_peek: [peek, take a peek, stand on tiptoe, rise on your toes, get on your tiptoes,
                peek over something, peek on tiptoe, peep, sneak a peek, crane to see over the crowd]
  hop: [hops, hopping, jump, jumps, jumping, jump for joy, jump up and down, do a little jump,
        jump on the spot, hop in place, leap into the air]
  kick: [kicks, kicking, do a kick, kick your leg, kick with your foot, give a kick, kick the air,
         swing your leg]

gaits:
  sneaky: [sneak, sneaks, sneaking, creep, creeping, tiptoe, tiptoeing, walk on tiptoe, prowl, slink,
           skulk, walk sneakily, walk quietly, walk stealthily, walk silently, walk cautiously,
           move sneakily, move quietly, move stealthily, go quietly, step quietly, sneak away,
           take sneaky steps, walk like a spy, walk like a burglar, walk like a ninja]
  bouncy: [bounce, bounces, bouncing, skip, skipping, prance, bound, frolic, walk happily,
           move happily, walk bouncily, walk with a bounce, walk with a spring in your step,
           take bouncy steps, bounce along, strut]
  flat_feet: [walk flat footed, walk with flat feet, take flat footed steps]
  heel_toe: [waddle, waddles, waddling, walk heel to toe, toddle]

sounds:
  hum: [hums, humming, hum a tune, hum to yourself, sing, sing a song]
