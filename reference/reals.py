# OLD
from reference.arithmetic.reals import *  # noqa: F403
