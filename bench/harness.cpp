#include "harness.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <vector>

namespace bench
{

namespace
{

int &miss_count()
{
    static int count = 0;
    return count;
}

std::map<std::string, void (*)()> &suites()
{
    static std::map<std::string, void (*)()> all;
    return all;
}

// Time spent waiting for a core, while other programs run, does not count. Page faults do.
double cpu_ms()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double time_turn(const side &one, int repeats)
{
    if (one.prepare) {
        one.prepare();
    }
    if (repeats > 1) {
        one.work();
    }
    double start_ms = cpu_ms();
    for (int i = 0; i < repeats; i++) {
        one.work();
    }
    return (cpu_ms() - start_ms) / repeats;
}

double median(std::vector<double> times)
{
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

void print_verdict(double figure, double target)
{
    if (target != no_target) {
        std::printf("  at most %-5g %s", target, figure <= target ? "met" : "MISSED");
        miss_count() += figure <= target ? 0 : 1;
    }
    std::printf("\n");
    std::fflush(stdout);
}

} // namespace

void compare(const std::string &title, const side &ours, const side &peer, double target, int turns, int repeats)
{
    std::vector<double> our_ms;
    std::vector<double> peer_ms;
    for (int turn = 0; turn < turns; turn++) {
        our_ms.push_back(time_turn(ours, repeats));
        peer_ms.push_back(time_turn(peer, repeats));
    }
    double ratio = median(our_ms) / median(peer_ms);
    std::printf("%-46s %-8s %9.4f ms  %-22s %9.4f ms  ratio %6.3f", title.c_str(), ours.name.c_str(), median(our_ms),
                peer.name.c_str(), median(peer_ms), ratio);
    print_verdict(ratio, target);
}

void report(const std::string &title, double figure, const char *unit, double limit)
{
    std::printf("%-46s %-8s %9.1f %-53s", title.c_str(), "worldd", figure, unit);
    print_verdict(figure, limit);
}

void require(bool condition, const char *what)
{
    if (!condition) {
        std::fprintf(stderr, "bench: not true: %s\n", what);
        std::exit(2);
    }
}

world_pointer make_world()
{
    world_pointer made(world_create(nullptr, nullptr), world_destroy);
    require(made != nullptr, "a world can be made");
    return made;
}

std::string with_commas(size_t number)
{
    std::string digits = std::to_string(number);
    for (size_t place = digits.size(); place > 3; place -= 3) {
        digits.insert(place - 3, ",");
    }
    return digits;
}

suite::suite(const char *name, void (*run)()) noexcept
{
    suites()[name] = run;
}

} // namespace bench

int main(int argc, char **argv)
{
    std::vector<std::string> wanted(argv + 1, argv + argc);
    auto flag = std::find(wanted.begin(), wanted.end(), "--check");
    bool check = flag != wanted.end();
    if (check) {
        wanted.erase(flag);
    }
    for (const std::string &name : wanted) {
        if (bench::suites().count(name) == 0) {
            std::fprintf(stderr, "usage: bench/run [--check] [SUITE...]\nThe suites:");
            for (const auto &each : bench::suites()) {
                std::fprintf(stderr, " %s", each.first.c_str());
            }
            std::fprintf(stderr, "\n");
            return 2;
        }
    }
    for (const auto &[name, run] : bench::suites()) {
        if (wanted.empty() || std::count(wanted.begin(), wanted.end(), name) > 0) {
            run();
        }
    }
    return check && bench::miss_count() > 0 ? 1 : 0;
}
