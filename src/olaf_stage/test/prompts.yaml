# Model-written and model-labelled, after the descriptions and rules were fixed. If you change those
# to suit these prompts, write fresh ones before you quote a figure.
# Each reading is a pattern for `outline` in test_directing.py: cues in turn, with & for "at once".
possible:
  "Walk three metres straight ahead and give the crowd a wave": forward 3, wave
  "creep forward 80 cm, then freeze for two seconds, then peek": sneaky forward 0.8, wait 2, tiptoe_peek
  "Turn right, walk one meter, turn left": turn -90, forward 1, turn 90
  "please nod four times": yes, yes, yes, yes
  "Shake your head and say \"No way!\"": no, say No way!
  "take a bow, but don't wave": bow
  "Do not bow. Wave instead.": wave
  "back away half a metre looking scared": back 0.5(,| &) surprised
  "rotate 45 degrees to the right": turn -45
  "pivot anticlockwise a quarter of a turn": turn 90
  "sidestep 40 centimetres to your left": left 0.4
  "move right by one foot": right 0.3
  "give me a hug": hug
  "have a big yawn, then doze off": sleepy(, sleepy)?
  "laugh three times in a row": laugh, laugh, laugh
  "Olaf should cheer and then take a deep bow": cheer, deep_bow
  "look to the right, then to the left": look right, look left
  "glance down": look down
  "say 'Good morning, everyone' while waving": say Good morning, everyone & wave
  "walk forward two meters while looking to the left": forward 2 & look left
  "Dance, twirl, and finish with a bow": dance, twirl, bow
  "stomp twice in anger": stamp(, stamp)?
  "do a pirouette": twirl
  "shrug as if you have no clue": shrug
  "wait three seconds and then say 'Boo!'": wait 3, say Boo!
  "bounce ahead for 1.5 metres": bouncy forward 1.5
  "tiptoe a yard forward and look around": sneaky forward 0.91, look_around
  "turn around": turn -?180
  "make a full turn to the left": turn 360|twirl
  "walk backward 1 m without turning": back 1
  "never mind the bow, just wave": wave
  "wave with your right arm twice": wave_right, wave_right
  "wave your left hand": wave
  "act startled, then giggle": surprised, laugh
  "look heartbroken": sad
  "tilt your head with curiosity": curious
  "agree enthusiastically": "yes"
  "firmly refuse": "no"
  "celebrate your victory": cheer
  "check if anybody is around": look_around
  "He sneaks one metre to the right and gasps.": sneaky right 1, surprised
  "He waves, bows and walks two metres backwards.": wave, bow, back 2
  "After you nod, shrug": yes, shrug
  "laugh before you bow": laugh, bow
  "Before waving, turn 30 degrees left": turn 30, wave
  "go forward 2m; turn 180°; go forward 2m": forward 2, turn -?180, forward 2
  "walk forward for five seconds": forward 1.5
  "advance 120 cm": forward 1.2
  "retreat two feet": back 0.61
  "say \"One, two, three\" and hop": say One, two, three, hop
  "shout 'Hooray!' and cheer at the same time": say Hooray! & cheer
  "say goodbye and wave": say goodbye, wave
  "hop three times": hop, hop, hop
  "kick, then kick again": kick, kick
  "turn to the left, not to the right": turn 90
  "don't look left, look right": look right
  "walk one metre, and do not sneak": forward 1
  "nod, but never shake your head": "yes"
  "rather than dancing, take a bow": bow
  "Could you wave at the kids and then give them a hug?": wave, hug
  "I want him to look up, then look down": look up, look down
  "First bow, then laugh, and finally wave goodbye": bow, laugh, wave
  "stroll forward four meters and stop": forward 4(, wait 2)?
  "turn sixty degrees clockwise and walk seventy-five centimetres": turn -60, forward 0.75
  "turn left a hundred and twenty degrees": turn 120
  "sneak 1 m, then walk 1 m": sneaky forward 1, forward 1
  "take four steps forward": forward 0\.[34]\d?
  "step backwards twice": back 0\.\d+(, back 0\.\d+)?
  "walk a metre to the left, then a metre to the right": left 1, right 1
  "sway to the music": dance
  "do a tap dance": step_dance
  "stand on your toes to see better": tiptoe_peek
  "hum a little melody": sound hum
  "hum while you walk two metres": sound hum & forward 2
  "pause 1.5 s, nod, pause 2 s, nod": wait 1.5, yes, wait 2, yes
  "bow a couple of times": bow, bow
  "wave thrice": wave, wave, wave
  "Greet everybody, say \"My name is Olaf\", and bow": wave, say My name is Olaf, bow
  "let out a long sigh": sad
  "throw both hands up in triumph": cheer
  "look totally amazed": surprised
  "seem tired": sleepy
  "slowly walk 1 m forward": forward 1
  "hurry forward three metres": forward 3
  "waddle 2 metres": forward 2
  "prance forward two metres and then spin around": bouncy forward 2, twirl
  "turn your head right for two seconds": look right
  "face left and wave": turn 90, wave
  "as you walk 1 m forward, say 'Here I come'": forward 1 & say Here I come
  "keep still for ten seconds, then jump": wait 10, hop
  "walk 2 m and come back": forward 2, to 0 0
  "WAVE TWICE THEN BOW": wave, wave, bow
  "whisper ‘It’s a secret’ and sneak backwards 0.5 m": say It’s a secret, sneaky back 0.5
  "nod without saying anything": "yes"
  "neither wave nor bow, simply shrug": shrug
  "show that you are angry": stamp
  "burst into laughter": laugh
  "curtsey to the guests": (deep_)?bow
  "search the room, shrug, and walk off 3 metres": look_around, shrug, forward 3
  "swivel right ninety degrees and nod twice": turn -90, yes, yes

impossible:
  - do a triple somersault
  - climb onto the chair
  - pick up that cup
  - sprint ten metres
  - lie down on your back
  - juggle three oranges
  - ride a unicycle
  - wave, then fly away
  - walk forward and open the fridge
  - play the harmonica
  - crawl under the fence
  - give me a high five
  - do a handstand
  - swim across the pool
  - bake some cookies
  - clap your hands twice
  - sit cross-legged
  - walk down the stairs
  - blow out the candles
  - shovel the snow
  - hand a flower to the lady
  - walk forward at five metres per second
  - go to the kitchen
  - stick out your tongue
  - mow the lawn
  - drive the bus
  - spin a plate on a stick
  - turn off the lamp
  - knit a scarf
  - what time is it?
