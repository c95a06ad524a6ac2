# A sound that he is about to make, for a listener that plays it elsewhere.

std_msgs/Header header  # when it is to begin, as in VoiceState
uint32 rate      # Hz
int16[] samples  # mono
