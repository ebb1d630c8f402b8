// Measures ours beside a peer, in turns, and prints the ratio against its target.

#ifndef BENCH_HARNESS_HPP
#define BENCH_HARNESS_HPP

#include <functional>
#include <memory>
#include <string>

#include <world/world.h>

namespace bench
{

// One side of a comparison. `prepare` is optional, runs before each round, and is not timed.
struct side {
    std::string name;
    std::function<void()> work;
    std::function<void()> prepare = nullptr;
};

constexpr double no_target = 0;

// The sides take turns, so that both see the same machine. A turn repeats a side's work `repeats` times, after once
// untimed if that is more than 1; the figure is the median over the turns.
void compare(const std::string &title, const side &ours, const side &peer, double target, int turns, int repeats = 1);

// For a figure that is not a time.
void report(const std::string &title, double figure, const char *unit, double limit);

// Ends the run if a benchmark did not do the work that it claims.
void require(bool condition, const char *what);

using world_pointer = std::unique_ptr<world, decltype(&world_destroy)>;
world_pointer make_world();

// "100,000"
std::string with_commas(size_t number);

// A static one adds a group of comparisons, which the command line can pick by name.
struct suite {
    suite(const char *name, void (*run)()) noexcept;
};

} // namespace bench

#endif
