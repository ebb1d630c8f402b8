// Recorded `set` commands on a running 60 Hz world, beside Redis's HSET with its append-only file. Both are real
// servers on loopback, driven by the same client.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <thread>
#include <vector>

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.hpp"

namespace
{

constexpr size_t in_flight = 32768;
constexpr size_t requests_per_turn = 8 * in_flight;
constexpr size_t entities = 1000;
constexpr int turns = 5;
constexpr double least_share = 0.75;
constexpr int patience_ms = 30000;

sockaddr_in free_address()
{
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    bench::require(bind(probe, reinterpret_cast<sockaddr *>(&address), size) == 0 &&
                       getsockname(probe, reinterpret_cast<sockaddr *>(&address), &size) == 0,
                   "a port is free");
    close(probe);
    return address;
}

// Requests laid end to end. Each is answered by one line.
struct script {
    std::string bytes;
    std::vector<size_t> ends;

    void add(const std::string &request)
    {
        bytes += request;
        ends.push_back(bytes.size());
    }
};

class server
{
  public:
    // The port is appended to the last word.
    explicit server(std::vector<std::string> words)
    {
        sockaddr_in address = free_address();
        words.back() += std::to_string(ntohs(address.sin_port));
        start(words);
        for (int waited_ms = 0; link < 0; waited_ms += 10) {
            bench::require(waited_ms < patience_ms && waitpid(id, nullptr, WNOHANG) == 0, "the server starts");
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
            if (connect(link, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
                close(link);
                link = -1;
            }
        }
        int on = 1;
        setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }

    server(const server &) = delete;
    server &operator=(const server &) = delete;

    ~server()
    {
        close(link);
        kill(id, SIGTERM);
        waitpid(id, nullptr, 0);
    }

    // Returns the replies.
    const std::string &play(const script &requests)
    {
        replies.clear();
        size_t sent = 0;
        for (size_t answered = 0; answered < requests.ends.size();) {
            size_t allowed = requests.ends[std::min(answered + in_flight, requests.ends.size()) - 1];
            pollfd wanted{link, static_cast<short>(sent < allowed ? POLLIN | POLLOUT : POLLIN), 0};
            bench::require(poll(&wanted, 1, patience_ms) == 1, "the server answers");
            if ((wanted.revents & POLLOUT) != 0) {
                ssize_t count = send(link, requests.bytes.data() + sent, allowed - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
                sent += static_cast<size_t>(std::max<ssize_t>(count, 0));
            }
            answered += (wanted.revents & ~POLLOUT) != 0 ? receive() : 0;
        }
        return replies;
    }

    double cpu_seconds() const
    {
        clockid_t clock{};
        timespec used{};
        bench::require(clock_getcpuclockid(id, &clock) == 0 && clock_gettime(clock, &used) == 0, "its time is known");
        return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    }

  private:
    void start(std::vector<std::string> &words)
    {
        std::vector<char *> arguments(words.size() + 1);
        std::transform(words.begin(), words.end(), arguments.begin(), [](std::string &word) { return word.data(); });
        id = fork();
        bench::require(id >= 0, "a process can be made");
        if (id == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execvp(arguments[0], arguments.data());
            _exit(1);
        }
    }

    size_t receive()
    {
        ssize_t count = recv(link, chunk.data(), chunk.size(), 0);
        bench::require(count > 0, "the server stays connected");
        replies.append(chunk.data(), static_cast<size_t>(count));
        return static_cast<size_t>(std::count(chunk.begin(), chunk.begin() + count, '\n'));
    }

    pid_t id = 0;
    int link = -1;
    std::vector<char> chunk = std::vector<char>(1 << 18);
    std::string replies;
};

struct figures {
    std::vector<double> per_second, cpu_us;

    void take_turn(server &target, const script &requests, const char *sign_of_failure)
    {
        auto start = std::chrono::steady_clock::now();
        double start_cpu = target.cpu_seconds();
        const std::string &replies = target.play(requests);
        std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        per_second.push_back(requests_per_turn / took.count());
        cpu_us.push_back((target.cpu_seconds() - start_cpu) * 1e6 / requests_per_turn);
        bench::require(replies.find(sign_of_failure) == std::string::npos, "every request succeeds");
        std::sort(per_second.begin(), per_second.end());
        std::sort(cpu_us.begin(), cpu_us.end());
    }

    void print(const char *name) const
    {
        std::printf("%-46s %9.0f a second, %.2f us of the server's CPU each\n", name, per_second[turns / 2],
                    cpu_us[turns / 2]);
    }
};

std::string bulk(const std::string &text)
{
    return "$" + std::to_string(text.size()) + "\r\n" + text + "\r\n";
}

void measure(const std::string &folder)
{
    script creates;
    script sets;
    script hsets;
    for (size_t i = 0; i < requests_per_turn; i++) {
        std::string key = "e" + std::to_string(i % entities);
        std::string position = "[" + std::to_string(i % 997) + ".25,1.5," + std::to_string(i % 89) + "]";
        if (i < entities) {
            creates.add(R"({"id":0,"method":"create","params":{"key":")" + key + "\"}}\n");
        }
        std::string set = R"({"id":)" + std::to_string(i);
        set.append(R"(,"method":"set","params":{"entity":")").append(key);
        sets.add(set.append(R"(","component":"transform","value":{"position":)").append(position).append("}}}\n"));
        hsets.add("*4\r\n" + bulk("HSET") + bulk(key) + bulk("position") + bulk(position));
    }
    std::string program = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "worldd";
    server ours({program, "serve", "--log-level", "error", "--data", folder + "/data", "--listen", "127.0.0.1:"});
    server peer({"redis-server", "--dir", folder, "--appendonly", "yes", "--appendfsync", "everysec", "--save", "",
                 "--auto-aof-rewrite-percentage", "0", "--bind", "127.0.0.1", "--port", ""});
    ours.play(creates);
    figures our_figures;
    figures peer_figures;
    for (int turn = 0; turn < turns; turn++) {
        our_figures.take_turn(ours, sets, "\"error\"");
        peer_figures.take_turn(peer, hsets, "-");
    }
    bench::require(std::filesystem::file_size(folder + "/data/main/latest") > turns * requests_per_turn,
                   "the commands are recorded");
    our_figures.print("worldd, recorded set");
    peer_figures.print("Redis, HSET");
    bench::report("set, 32,768 in flight", 100 * peer_figures.per_second[turns / 2] / our_figures.per_second[turns / 2],
                  "% of the time that Redis takes", 100 / least_share);
}

void run()
{
    std::string folder = std::filesystem::temp_directory_path() / "worldd-bench-XXXXXX";
    bench::require(mkdtemp(folder.data()) != nullptr, "a folder can be made");
    measure(folder);
    std::filesystem::remove_all(folder);
}

const bench::suite commands("commands", run);

} // namespace
