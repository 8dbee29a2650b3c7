"""What theory says about the generalization gap: true risk minus empirical risk.

Every function takes keyword arguments and broadcasts them; scalars in give a float out. Bad input
raises a ValueError that names the argument and its value. Logarithms are natural, and gamma is
uniform stability under the replacement of one point.
"""

from bounds._inverses import sample_size, tail_probability
from bounds._learners import erm_stability, gd_stability
from bounds._lower import (
    TAIL_LOWER_METHODS,
    mean_lower,
    memorizer_tail_lower,
    rare_feature_tail_lower,
    rare_feature_threshold,
    second_moment_lower,
    tail_lower,
)
from bounds._moments import (
    SECOND_MOMENT_METHODS,
    abs_mean,
    bousquet_elisseeff_second_moment,
    feldman_vondrak_second_moment,
    mean,
    refined_second_moment,
    second_moment,
)
from bounds._tails import (
    BEST_TAIL_METHODS,
    TAIL_METHODS,
    bkz_tail,
    bousquet_elisseeff_tail,
    chebyshev_tail,
    feldman_vondrak_optimized_tail,
    feldman_vondrak_tail,
    log_free_tail,
    mcdiarmid_tail,
    tail,
)

__all__ = [
    "BEST_TAIL_METHODS",
    "SECOND_MOMENT_METHODS",
    "TAIL_LOWER_METHODS",
    "TAIL_METHODS",
    "abs_mean",
    "bkz_tail",
    "bousquet_elisseeff_second_moment",
    "bousquet_elisseeff_tail",
    "chebyshev_tail",
    "erm_stability",
    "feldman_vondrak_optimized_tail",
    "feldman_vondrak_second_moment",
    "feldman_vondrak_tail",
    "gd_stability",
    "log_free_tail",
    "mcdiarmid_tail",
    "mean",
    "mean_lower",
    "memorizer_tail_lower",
    "rare_feature_tail_lower",
    "rare_feature_threshold",
    "refined_second_moment",
    "sample_size",
    "second_moment",
    "second_moment_lower",
    "tail",
    "tail_lower",
    "tail_probability",
]
