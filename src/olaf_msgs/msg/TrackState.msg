# A piece of music or an effect that is sounding.

uint32 id         # of this playing of it
string audio      # the name of its samples, as in TrackAudio
float32 position  # s since it began; in a loop it goes on past the sound's length
float32 gain      # from 0 to 1, with fading and ducking
bool loop
