// Loading a level from its text: that it is linear, and its cost beside parsing alone.

#include <cjson/cJSON.h>
#include <malloc.h>
#include <world/level_file.h>

#include "harness.hpp"

namespace
{

// Each entity has a key and a position. Except in IWSDK, which gets a flat list, they are roots with four children.
constexpr size_t family = 5;

std::string key_of(size_t i)
{
    return "\"node" + std::to_string(i) + "\"";
}

std::string position_of(size_t i)
{
    return "[" + std::to_string(i % 1000) + ".25," + std::to_string(i % 7) + ",-" + std::to_string(i / 1000) + ".5]";
}

std::string native_entity(size_t i)
{
    std::string parent = i % family != 0 ? R"(,"parent":)" + key_of(i - i % family) : "";
    return R"({"key":)" + key_of(i) + parent + R"(,"transform":{"position":)" + position_of(i) + "}}";
}

std::string rig_entity(size_t i)
{
    std::string parent =
        i % family != 0 ? R"(,"rig.spatial.relationship":{"parent":)" + key_of(i - i % family) + "}" : "";
    return R"({"id":)" + key_of(i) + R"(,"components":{"rig.spatial.transform":{"position":)" + position_of(i) + "}" +
           parent + "}}";
}

std::string iwsdk_entity(size_t i)
{
    return R"({"id":)" + key_of(i) + R"(,"transform":{"position":)" + position_of(i) + "}}";
}

std::string gltf_entity(size_t i)
{
    std::string children;
    for (size_t child = 1; child < family && i % family == 0; child++) {
        children +=
            (child == 1 ? R"(,"children":[)" : ",") + std::to_string(i + child) + (child + 1 == family ? "]" : "");
    }
    return R"({"name":)" + key_of(i) + R"(,"translation":)" + position_of(i) + children + "}";
}

struct format {
    const char *name, *opening;
    std::string (*entity)(size_t i);
    double target; // beside cJSON
};

std::string text_of(const format &kind, size_t count)
{
    std::string text = kind.opening;
    for (size_t i = 0; i < count; i++) {
        text += kind.entity(i) + (i + 1 < count ? ",\n" : "]}");
    }
    return text;
}

void measure(const format &kind)
{
    const std::string small = text_of(kind, 100'000);
    const std::string large = text_of(kind, 1'000'000);
    bench::world_pointer made = bench::make_world();
    std::unique_ptr<cJSON, decltype(&cJSON_Delete)> tree(nullptr, cJSON_Delete);

    // Each side starts as a new process would, with no memory at hand whose pages it has already paid for.
    auto reset = [&] {
        tree.reset();
        made = bench::make_world();
        malloc_trim(0);
    };
    auto load = [&](const std::string &text, size_t count) {
        bench::require(world_load_level_text(made.get(), text.data(), text.size(), kind.name),
                       world_last_error(made.get())->message);
        bench::require(world_entity_count(made.get()) >= count, "every entity was made");
    };
    auto parse = [&] {
        tree.reset(cJSON_ParseWithLength(large.data(), large.size()));
        bench::require(tree != nullptr, "cJSON parsed the text");
    };
    const bench::side ours{"worldd", [&] { load(large, 1'000'000); }, reset};
    const std::string title = std::string("loading: 1,000,000, ") + kind.name;
    bench::compare(title, ours, {"worldd, 100,000", [&] { load(small, 100'000); }, reset}, 12, 3);
    bench::compare(title, ours, {"cJSON, parsing only", parse, reset}, kind.target, 3);
}

void run()
{
    measure({"native", R"({"entities":[)", native_entity, 3});
    measure({"Rig", R"({"rig":"0.26.0","entities":[)", rig_entity, 3});
    measure({"glTF", R"({"asset":{"version":"2.0"},"nodes":[)", gltf_entity, 3});
    measure({"IWSDK", R"({"version":"iwsdk.scene.v1","units":"meters","resources":{},"nodes":[)", iwsdk_entity, 3});
}

const bench::suite registered("loading", run);

} // namespace
