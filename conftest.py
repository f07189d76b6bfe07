"""How nbval runs the notebooks: stills for sliders, no progress bars, and numbers compared."""

import os

os.environ.update(FACELAB_MODE="still", TQDM_DISABLE="1", OMP_NUM_THREADS="1")
for name in "FACELAB_SETTINGS", "FACELAB_DATA":
    os.environ.pop(name, None)
