// What timing the systems adds to a tick, in instructions: the difference is far below the noise of a clock.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness.hpp"

namespace
{

constexpr double ticks = 100; // as in counted_ticks.c

double count_instructions(const std::string &argument)
{
    std::string command = "valgrind --tool=callgrind --callgrind-out-file=build/bench/callgrind.out "
                          "--toggle-collect=counted_ticks build/bench/counted_ticks " +
                          argument + " 2>&1";
    FILE *output = popen(command.c_str(), "r"); // NOLINT(cert-env33-c): the command is our own
    bench::require(output != nullptr, "a shell starts");
    double count = 0;
    for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
        const char *found = std::strstr(line.data(), "Collected :");
        count = found != nullptr ? std::strtod(std::strchr(found, ':') + 1, nullptr) : count;
    }
    bench::require(pclose(output) == 0 && count > 0, "callgrind counts the ticks");
    return count / ticks;
}

void run()
{
    double plain = count_instructions("");
    double timed = count_instructions("timed");
    bench::require(timed > plain, "the profiler ran");
    bench::report("profile: 100,000 moving, untimed", plain, "instructions a tick", bench::no_target);
    bench::report("profile: added by timing", timed - plain, "instructions a tick", bench::no_target);
    bench::report("profile: added by timing, as a share", (timed / plain - 1) * 100, "%", 1);
}

const bench::suite registered("profile", run);

} // namespace
