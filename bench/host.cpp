// The real daemon on one thread, recording, with guests on WebSockets over loopback: 500 in one world, and then eight
// in each of many arenas. Linux only.

#include <algorithm>
#include <arpa/inet.h>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <netinet/tcp.h>
#include <random>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "harness.hpp"

namespace
{

namespace fs = std::filesystem;

constexpr size_t client_count = 500, entity_count = 2000;
constexpr size_t most_rooms = 32, room_players = 8;
constexpr double tick_rate = 60, input_rate = 30, asked_frame_rate = 20, warming_seconds = 3, measured_seconds = 10;

double seconds_on(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
}

// Avatars make up the rest of the entities, and start where the others do.
std::string level_text()
{
    std::minstd_rand dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    auto pair = [&](int range, int low) {
        return "[" + std::to_string(int(dice() % range) + low) + ".5,0," + std::to_string(int(dice() % range) + low) +
               ".5]";
    };
    std::string text = R"({"players":{"prefab":"hero","spawn":"start","radius":25},)"
                       R"("prefabs":{"hero":{"components":{"velocity":{"linear":[0.5,0,0.5]}}}},"entities":[)";
    for (size_t i = client_count; i < entity_count; i++) {
        text += R"({"tags":["start"],"transform":{"position":)" + pair(190, 0) +
                R"(},"components":{"velocity":{"linear":)" + pair(5, -2) + (i + 1 < entity_count ? "}}}," : "}}}]}");
    }
    return text;
}

struct daemon_process {
    pid_t id;
    int port;
};

daemon_process start_daemon(const fs::path &folder, const fs::path &level)
{
    const fs::path program = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "worldd";
    int ends[2];
    bench::require(pipe(ends) == 0, "a pipe was made");
    daemon_process started{fork(), 0};
    if (started.id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        fs::current_path(folder);
        execl(program.c_str(), "worldd", "serve", level.c_str(), "--listen=127.0.0.1:0", "--guests", "--threads=1",
              "--log-level=warning", nullptr);
        _exit(2);
    }
    close(ends[1]);
    FILE *said = fdopen(ends[0], "r");
    // NOLINTNEXTLINE(cert-err34-c)
    bench::require(std::fscanf(said, "listening on 127.0.0.1:%d", &started.port) == 1, "the daemon listens");
    std::fclose(said);
    return started;
}

// How long its first thread, which hosts the world, has been ready to run while others had the cores.
double seconds_kept_waiting(pid_t id)
{
    double running_ns = 0;
    double waiting_ns = 0;
    std::ifstream("/proc/" + std::to_string(id) + "/schedstat") >> running_ns >> waiting_ns;
    return waiting_ns / 1e9;
}

struct tally {
    size_t frames, frame_bytes, inputs, replies;
    std::map<uint64_t, double> arrivals; // of each tick's first frame
};

class guest
{
  public:
    guest(int port, const std::string &world) : descriptor(socket(AF_INET, SOCK_STREAM, 0))
    {
        const sockaddr_in place{AF_INET, htons(uint16_t(port)), {htonl(INADDR_LOOPBACK)}};
        const int on = 1;
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        bench::require(connect(descriptor, reinterpret_cast<const sockaddr *>(&place), sizeof place) == 0,
                       "it connects");
        send_all("GET /worlds/" + world + " HTTP/1.1\r\nHost: 127.0.0.1:" + std::to_string(port) +
                 "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                 "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    }

    // As the admin that it is until it joins. Returns once the world is there.
    void create_world(const std::string &name)
    {
        send_all(framed(R"({"id":0,"method":"createWorld","params":{"world":")" + name + R"("}})"));
        for (tally counts{}; counts.replies == 0; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
            receive(counts);
        }
    }

    void join() const
    {
        send_all(framed(R"({"id":1,"method":"hello","params":{"role":"player"}})") +
                 framed(R"({"id":2,"method":"subscribe","params":{"state":{"format":"binary","precision":0.001}}})"));
    }

    void send_input(const std::string &actions)
    {
        seq++;
        send_all(framed(R"({"method":"input","params":{"seq":)" + std::to_string(seq) + R"(,"actions":{)" + actions +
                        "}}}"));
    }

    void receive(tally &counts)
    {
        char bytes[1 << 16];
        ssize_t size = recv(descriptor, bytes, sizeof bytes, MSG_DONTWAIT);
        bench::require(size != 0, "no guest was dropped");
        unread.append(bytes, size_t(std::max<ssize_t>(size, 0)));
        if (!upgraded && unread.find("\r\n\r\n") != std::string::npos) {
            unread.erase(0, unread.find("\r\n\r\n") + 4);
            upgraded = true;
        }
        while (upgraded && take_message(counts)) {
        }
    }

    void leave() const
    {
        close(descriptor);
    }

  private:
    // Short text, under a mask of zeroes.
    static std::string framed(const std::string &text)
    {
        return std::string{'\x81', char(0x80 | text.size()), 0, 0, 0, 0} + text;
    }

    void send_all(const std::string &bytes) const
    {
        bench::require(send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL) == ssize_t(bytes.size()), "it sends");
    }

    bool take_message(tally &counts)
    {
        auto byte = [&](size_t at) { return at < unread.size() ? size_t(uint8_t(unread[at])) : 0; };
        size_t head = byte(1) == 127 ? 10 : byte(1) == 126 ? 4 : 2;
        size_t size = head == 2 ? byte(1) : 0;
        for (size_t at = 2; at < head; at++) {
            size = size << 8 | byte(at);
        }
        if (unread.size() < head + size) {
            return false;
        }
        if (byte(0) == 0x82) {
            uint64_t tick = 0;
            for (size_t at = 0; at == 0 || byte(head + 1 + at) >= 0x80; at++) {
                tick |= (byte(head + 2 + at) & 0x7f) << (7 * at);
            }
            counts.arrivals.emplace(tick, seconds_on(CLOCK_MONOTONIC));
            counts.frames++;
            counts.frame_bytes += size;
        } else {
            bench::require(unread.substr(head, size).find("\"error\"") == std::string::npos, unread.c_str() + head);
            counts.replies++;
        }
        unread.erase(0, head + size);
        return true;
    }

    int descriptor;
    bool upgraded = false;
    uint64_t seq = 0;
    std::string unread;
};

// The members of a guest's `actions`, in its nth input.
using conduct = std::string (*)(size_t who, size_t nth);

std::string fidget(size_t /*who*/, size_t nth)
{
    return R"("x":0.)" + std::to_string(nth % 10);
}

// Each runs round in 3 s, from a heading of its own, and jumps and tries to pick something up every 2 s.
std::string run_and_jump(size_t who, size_t nth)
{
    const double heading = double(who) + 2 * M_PI * double(nth) / (3 * input_rate);
    const char *pressed = (who + nth) % size_t(2 * input_rate) == 0 ? "true" : "false";
    char text[80];
    std::snprintf(text, sizeof text, R"("move":[%.2f,%.2f],"jump":%s,"action":%s)", std::cos(heading),
                  std::sin(heading), pressed, pressed);
    return text;
}

// The guests take turns, so their inputs are spread evenly over time. Each reads when it sends.
tally play(std::vector<guest> &guests, conduct actions, double seconds)
{
    tally counts{};
    const double start = seconds_on(CLOCK_MONOTONIC);
    while (seconds_on(CLOCK_MONOTONIC) < start + seconds) {
        const double elapsed = seconds_on(CLOCK_MONOTONIC) - start;
        for (; double(counts.inputs) < elapsed * input_rate * double(guests.size()); counts.inputs++) {
            const size_t who = counts.inputs % guests.size();
            guests[who].receive(counts);
            guests[who].send_input(actions(who, counts.inputs / guests.size()));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return counts;
}

// A tick is late if its first frame comes more than a period after it would on the promptest tick's schedule.
double percent_late(const std::map<uint64_t, double> &arrivals)
{
    std::vector<double> offsets;
    offsets.reserve(arrivals.size());
    for (const auto &[tick, seconds] : arrivals) {
        offsets.push_back(seconds - double(tick) / tick_rate);
    }
    const double limit = *std::min_element(offsets.begin(), offsets.end()) + 1 / tick_rate;
    return 100 * double(std::count_if(offsets.begin(), offsets.end(), [&](double each) { return each > limit; })) /
           double(offsets.size());
}

struct measurement {
    tally counts;
    double cores, share_kept_waiting, frame_rate;
};

// Ends the daemon.
measurement measure(const daemon_process &daemon, std::vector<guest> &guests, conduct actions)
{
    clockid_t cpu_clock = 0;
    bench::require(clock_getcpuclockid(daemon.id, &cpu_clock) == 0, "the daemon's CPU time can be read");
    std::for_each(guests.begin(), guests.end(), [](const guest &each) { each.join(); });
    play(guests, actions, warming_seconds);
    const double cpu_before = seconds_on(cpu_clock);
    const double waited_before = seconds_kept_waiting(daemon.id);
    const tally counts = play(guests, actions, measured_seconds);
    const double waited_seconds = seconds_kept_waiting(daemon.id) - waited_before;
    const double cpu_seconds = seconds_on(cpu_clock) - cpu_before;
    std::for_each(guests.begin(), guests.end(), [](const guest &each) { each.leave(); });
    kill(daemon.id, SIGTERM);
    waitpid(daemon.id, nullptr, 0);
    bench::require(counts.frames > 0, "frames came");
    return {counts, cpu_seconds / measured_seconds, waited_seconds / measured_seconds,
            double(counts.frames) / double(guests.size()) / measured_seconds};
}

void host_a_crowd(const fs::path &folder)
{
    std::ofstream(folder / "level.json") << level_text();
    const daemon_process daemon = start_daemon(folder, "level.json");
    std::vector<guest> guests;
    guests.reserve(client_count);
    for (size_t i = 0; i < client_count; i++) {
        guests.emplace_back(daemon.port, "main");
    }
    const measurement taken = measure(daemon, guests, fidget);
    bench::report("host: 500 clients, CPU", 100 * taken.cores, "% of a core, all threads", 100);
    bench::report("host: kept from a core", 100 * taken.share_kept_waiting, "% of the time", bench::no_target);
    bench::report("host: late ticks", percent_late(taken.counts.arrivals), "%", 1);
    bench::report("host: frames to each client", taken.frame_rate, "a second", bench::no_target);
    bench::report("host: a frame", double(taken.counts.frame_bytes) / double(taken.counts.frames), "bytes",
                  bench::no_target);
}

measurement measure_arenas(const fs::path &folder, size_t room_count)
{
    const daemon_process daemon = start_daemon(folder, fs::absolute("examples/arena/level.json"));
    guest backend(daemon.port, "main");
    std::vector<guest> guests;
    guests.reserve(room_count * room_players);
    for (size_t room = 0; room < room_count; room++) {
        const std::string name = room == 0 ? "main" : "arena-" + std::to_string(room);
        if (room > 0) {
            backend.create_world(name);
        }
        for (size_t i = 0; i < room_players; i++) {
            guests.emplace_back(daemon.port, name);
        }
    }
    backend.leave();
    return measure(daemon, guests, run_and_jump);
}

// A daemon that is kept from its core skips ticks, and would seem cheap. Then half as many rooms are tried.
void host_arenas(const fs::path &folder)
{
    size_t room_count = most_rooms;
    measurement taken = measure_arenas(folder, room_count);
    while (taken.frame_rate < 0.97 * asked_frame_rate && room_count > 1) {
        room_count /= 2;
        taken = measure_arenas(folder, room_count);
    }
    bench::report("host: arenas of 8 that ran", double(room_count), "rooms", bench::no_target);
    bench::report("host: frames to each player", taken.frame_rate, "a second", bench::no_target);
    bench::report("host: an arena, CPU", 100 * taken.cores / double(room_count), "% of a core, all threads",
                  bench::no_target);
    bench::report("host: arenas to a core", double(room_count) / taken.cores, "rooms", bench::no_target);
}

void run()
{
    const fs::path folder = fs::temp_directory_path() / ("worldd-bench-" + std::to_string(getpid()));
    for (auto *scenario : {host_a_crowd, host_arenas}) {
        fs::create_directory(folder);
        scenario(folder);
        fs::remove_all(folder);
    }
}

const bench::suite registered("host", run);

} // namespace
