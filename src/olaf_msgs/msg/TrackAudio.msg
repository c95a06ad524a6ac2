# Music or an effect that is loaded or about to play, for a listener that plays it elsewhere.

string name      # the same for the same samples
uint32 rate      # Hz
int16[] samples  # mono
