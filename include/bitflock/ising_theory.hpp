#pragma once

// The theory of the Ising blockmodel (see ising_sampler.hpp), in double precision. Numbers of results are those of
// Berthet, Rigollet and Srivastava, "Exact recovery in the Ising blockmodel", Annals of Statistics, 2019.

#include <cstdint>

#include "bitflock/operator.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

struct IsingModel {
  std::uint32_t channels = 0;
  double alpha = 0;        // The coupling across blocks.
  double beta = 0;         // The coupling within them.
  std::uint32_t size = 0;  // Of block 1; 0 for half, rounded down.
};

// bad_config unless there are 2 to kMaxChannels channels, neither block is empty and the couplings are within
// kMaxCoupling. Every function here that takes a model and returns no status needs one that passes.
Status check(const IsingModel& model);

// Means of s_i s_j over pairs of distinct channels.
struct IsingMoments {
  double within = 0;  // Delta, over the pairs of both blocks; 0 if there are none.
  double across = 0;  // Omega.
};

// Exact at any size. These sum over the likely values of the two block sums, in time about linear in the channels.
IsingMoments exact_moments(const IsingModel& model);
double log_partition(const IsingModel& model);
// The Kullback-Leibler divergence of one sample from a split with two channels swapped (Lemma 3.6).
double swap_divergence(const IsingModel& model);

// The moments of a split, from the uncentred second moment of the data. `labels` are 0 and 1, and `scratch` holds
// second_moment.size() floats. The diagonal is ignored.
IsingMoments observed_moments(const Operator& second_moment, const std::uint8_t* labels, float* scratch);
// The log-likelihood per sample of the split that gave `observed`.
double log_likelihood(const IsingModel& model, const IsingMoments& observed);
// Sets alpha and beta to their maximum-likelihood values, given model.channels and model.size. Fails with bad_config
// below 3 channels, and with not_converged if no couplings within kMaxCoupling give these moments.
Status fit(IsingModel& model, const IsingMoments& observed);

// What follows holds for equal blocks, as the channels grow.

enum class Phase : std::uint8_t {
  disordered,  // beta + |alpha| < 2. Recovery takes about p log p samples.
  polarised,   // Above that, alpha < 0: the blocks lean opposite ways. About log p samples.
  decoupled,   // Above that, alpha = 0: each leans either way. About log p samples.
  ordered,     // Above that, alpha > 0: they lean the same way. About p log p samples.
  critical,    // beta + |alpha| = 2.
};

Phase phase(double alpha, double beta);
const char* describe(Phase phase);

// The mean spins of the two blocks, each from -1 to 1.
struct Magnetisation {
  double first = 0;
  double second = 0;
};

// Equation 4.3.
double free_energy(double alpha, double beta, Magnetisation at);

// The minima of the free energy (Proposition 4.1), and its Hessian, which is the same at each (Lemma 4.2).
struct GroundStates {
  std::uint32_t count = 0;
  Magnetisation states[4];
  double hessian_diagonal = 0;
  double hessian_off_diagonal = 0;
};

GroundStates ground_states(double alpha, double beta);

// The leading term of Delta - Omega (Proposition 4.4). NaN in the critical phase, where it does not apply.
double limiting_gap(std::uint32_t channels, double alpha, double beta);

}  // namespace bitflock
