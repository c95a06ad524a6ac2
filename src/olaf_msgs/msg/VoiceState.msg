# What he is saying, whoever asked for it. Latched; repeated ten times a second while he speaks.

std_msgs/Header header  # when the sound began, which also identifies it
string caption    # a line's text, or the name of one of the character's sounds
bool spoken       # the caption is a line's text
float32 duration  # s; 0 while he is silent
float32 position  # s into the sound
bool loudspeaker  # the voice node plays it on a sound device of its own
TrackState[] tracks  # the music and effects beside his voice
