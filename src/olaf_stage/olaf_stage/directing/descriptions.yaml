# What `olaf direct` knows of every character. A character's own descriptions.yaml adds to it.
format: 1

moves:
  walk: [walk, walks, walking, go, goes, move, moves, step, steps, take steps, takes steps, come,
         come here, come closer, advance, proceed, head, stroll, march, stride, travel, amble,
         saunter, approach, walk normally, walk in a line, shuffle, sidestep, step sideways,
         walk sideways, move aside, strafe, scoot, slide over, shift, retreat, reverse, back away,
         step away, walk away, move over, hurry, wander, edge, trudge, plod, go for a walk,
         walk across the stage, pace]
  walk_in_place: [march in place, walk on the spot, step in place, march on the spot, walk in place,
                  mark time]
  turn: [turn, turns, turning, turn around, turn round, rotate, pivot, swivel, face, make a turn,
         do a turn, turn on the spot, turn in place, turn to face, face the other way, about face,
         about turn, do a u turn, turn your body, turn yourself, turn away, veer, take a turn,
         face the opposite direction]
  circle: [walk in a circle, walk in circles, go round in a circle, walk around, circle,
           walk a loop, walk around in a circle, wander around, walk a lap]
  square: [walk in a square, walk a square, trace a square]
  return: [return, return to the start, go to where you started, come to your starting point,
           walk to the start, go home, return to your original position, go to where you began]
  look: [look, looks, looking, glance, gaze, stare, turn your head, take a look, have a look,
         look at the sky, look at the ceiling, look at the floor, look at the ground,
         look at your feet, look over your shoulder, point your head, move your head, peer,
         raise your head, lower your head, look away]
  face_front: [face the audience, turn to face the audience, face the crowd, face me, face the front,
               face the camera]
  wait: [wait, waits, waiting, pause, stop, halt, freeze, stand still, stay still, hold still,
         keep still, stand there, stand, stay put, stay where you are, do nothing, hold, hold on,
         hold the pose, rest, take a break, remain motionless, idle, come to a stop, stay,
         stand in place, say nothing, be quiet]
  say: [say, speak, tell them, say the words, introduce yourself, announce, read the line, go]
  repeat: [repeat that, do it, do that, do the same, do this, same]
  repeat_all: [repeat, repeat everything, do it all, do the whole thing, repeat the whole sequence,
               repeat all of that, loop the routine]

clips:
  "yes": [nod, nods, nodding, nod your head, nod yes, agree, nod in agreement, give a nod,
          show that you agree, signal yes, approve, bob your head up and down, answer yes]
  "no": [shake your head, shaking your head, shake your head no, disagree, refuse, decline,
         show disapproval, signal no, deny it, reject the idea, show disagreement, head shake, answer no]

# Each line is one thing that a walking character cannot do. A word or phrase of it in a clause has
# that clause refused. It is passed over for one who has a clip or gait for its first phrase.
cannot:
  - [jump, leap, hop]
  - [jump over, leap over, hop over, jump off, jump onto, vault, pounce, jumping jacks]
  - [run, sprint, jog, dash, race, gallop]
  - [fly, hover, float, levitate, soar, take off, teleport]
  - [swim, dive, surf, paddle]
  - [flip, backflip, somersault, cartwheel, roll over, roll, tumble]
  - [handstand, headstand, upside down, on your head, on your hands]
  - [splits, yoga, push up, pushup, sit up, plank, burpee, lunge]
  - [breakdance, moonwalk]
  - [sit, seat]
  - [lie, lay, fall over, fall down, collapse, faint, play dead, trip]
  - [kneel, knees, squat, crouch, duck]
  - [crawl, all fours, slither]
  - [climb, stairs, ladder, wall, on the ceiling, tree, rope]
  - [on 1 leg, on 1 foot, balance on]
  - [skate, ski, sled, ride, drive, bike, bicycle, car, horse, skateboard]
  - [pick up, grab, carry, fetch, bring, lift the, hold the, hold a, hand me, give me the, put the]
  - [throw a, throw the, toss, catch, juggle, ball, snowball, football]
  - [push, pull, open the, close the, shut the, knock, press, switch, turn on, turn off, door,
     window, light, box, table, chair]
  - [eat, drink, cook, bake, pour, coffee, tea, sandwich, cake, pizza]
  - [write, draw, paint, type, read a, photo, picture, email, phone, text]
  - [guitar, piano, drums, violin, trumpet, chess, flag, wand, sword, hat, umbrella]
  - [clap, applaud, snap your fingers, thumbs, fingers, fist, high 5, shake hands, handshake, shake my hand]
  - [point at, point to, salute, cross your arms, fold your arms, touch, scratch, rub]
  - [wink, whistle, tongue, kiss, blow, sneeze, ears]
  - [punch, hit, fight, karate, shoot, attack]
  - [melt, explode, vanish, disappear, invisible, grow, shrink, turn into, transform, glow, detach,
     remove your]
  - [build, clean, wash, sweep, dig, fix, solve, calculate, translate, order]
  - [follow, chase, find the]
  - [joke, story, weather]
  - [unless, whenever]
  - [zigzag, figure 8, figure of 8, triangle, spiral]
