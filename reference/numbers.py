# OLD
from reference.arithmetic.numbers import *  # noqa: F403
