"""In-betweens: from a few key poses, a clip that the character can play.

`key_poses` reads them, `smoothest` fills in each channel, `steps` takes the feet from pose to pose,
and `clips` joins these and adds time where there is too little.
"""
