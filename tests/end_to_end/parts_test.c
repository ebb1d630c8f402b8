// Recordings that roll over, the tools on a folder of them, and `repair`.

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <world/json.h>

#include "replays/repair.h"
#include "tests/end_to_end/client.h"
#include "tests/replays/sample.h"

static const char folder[] = "worldd-data/main";

static const char *part(int64_t number)
{
    return scratch_text("%s/%06d.replay", folder, (int)number);
}

static world_value printed(process_result ran)
{
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    static world_writer parsed[64];
    static size_t count;
    world_error error;
    cr_assert_lt(count, WORLD_COUNT(parsed));
    return world_json_parse(ran.out, ran.out_size, &parsed[count++], &error);
}

// Ticks 1 to 1,000, with an input in every hundredth. Returns the last hash.
static const char *play(served daemon, int signal_number)
{
    client *peer = client_connect(&daemon);
    const char *hash = NULL;
    for (int i = 0; i < 10; i++) {
        client_call(peer, "create", scratch_text("{'key':'m%d','components':{'velocity':{'linear':[1,0,0]}}}", i));
        hash = text_at(client_call(peer, "step", "{'ticks':100}"), "hash");
    }
    client_call(peer, "step", "{'ticks':0}"); // waits for any rollover that the last tick began
    process_stop(&daemon.process, signal_number);
    return hash;
}

Test(parts, each_part_replays_alone_and_begins_where_the_last_ended)
{
    const char *hash = play(SERVE("--paused", "--part-bytes=4096"), SIGTERM);
    world_value whole = printed(WORLDD("info", folder));
    cr_assert(integer_at(whole, "parts") >= 3 && integer_at(whole, "inputs") == 10, "%s", json_of(whole));
    int64_t tick = 0;
    const char *last = NULL;
    for (int64_t number = 1; number <= integer_at(whole, "parts"); number++) {
        cr_assert_eq(integer_at(printed(WORLDD("info", part(number))), "firstTick"), tick);
        world_value end = printed(WORLDD("replay", part(number)));
        tick = integer_at(end, "tick");
        last = text_at(end, "hash");
        assert_contains(WORLDD("replay", folder, "--to", scratch_text("%d", (int)tick)).out, last);
    }
    cr_assert_str_eq(last, hash);
}

Test(parts, every_tool_takes_a_folder_as_it_would_one_file)
{
    const char *hash = play(SERVE("--paused", "--part-bytes=8192", "--trace"), SIGKILL);
    play(SERVE("--paused", "--data=whole"), SIGTERM);
    static const char one[] = "whole/main/000001.replay";
    cr_assert(scratch_exists(part(3)));
    assert_contains(WORLDD("replay", folder).out, hash);
    cr_assert_str_eq(WORLDD("replay", folder, "--hashes", "-").out, WORLDD("replay", one, "--hashes", "-").out);
    cr_assert_str_eq(WORLDD("info", folder, "--inputs", "-").out, WORLDD("info", one, "--inputs", "-").out);
    cr_assert_str_eq(WORLDD("history", folder, "m3").out, WORLDD("history", one, "m3").out);
    cr_assert_str_eq(WORLDD("convert", folder, "-", "--to=450").out, WORLDD("convert", one, "-", "--to=450").out);
    assert_contains(WORLDD("replay", folder, "--hashes", part(2), "--force").err, "the same file");
    cr_assert_eq(WORLDD("diff", folder, one).status, 0);
    cr_assert_eq(WORLDD("check", folder, "--ticks=300").status, 0);

    const char *middle = text_at(printed(WORLDD("replay", one, "--to=450")), "hash");
    served branch = SERVE("--paused", "--no-record", "--from", folder, "--at=450");
    cr_assert_str_eq(text_at(client_call(client_connect(&branch), "status", NULL), "hash"), middle);
    served player = served_start_as(
        &(process_def){.arguments = WORDS("replay", folder, "--serve", "--paused", "--listen=127.0.0.1:0")});
    client *viewer = client_connect(&player);
    cr_assert_str_eq(text_at(client_call(viewer, "seek", "{'tick':1000}"), "hash"), hash);
    cr_assert_str_eq(text_at(client_call(viewer, "seek", "{'tick':450}"), "hash"), middle);
}

Test(parts, retention_leaves_what_resume_needs_and_other_recordings)
{
    play(SERVE("--paused"), SIGTERM);
    const char *hash = play(SERVE("--paused", "--part-bytes=4096", "--keep-parts=2"), SIGKILL);
    cr_assert(scratch_exists(part(1)) && !scratch_exists(part(2)));
    process_result described = WORLDD("info", folder);
    cr_assert_eq(integer_at(printed(described), "parts"), 2);
    assert_contains(described.err, "no longer there");
    served daemon = SERVE("--paused", "--resume");
    cr_assert_str_eq(text_at(client_call(client_connect(&daemon), "status", NULL), "hash"), hash);
}

Test(parts, a_kill_between_a_new_part_and_its_link_resumes_the_new_part)
{
    const char *hash = play(SERVE("--paused", "--part-bytes=4096"), SIGKILL);
    const char *before_last = part(integer_at(printed(WORLDD("info", folder)), "parts") - 1);
    const char *link = scratch_path("worldd-data/main/latest");
    cr_assert(unlink(link) == 0 && symlink(strrchr(before_last, '/') + 1, link) == 0);
    served daemon = SERVE("--paused", "--resume");
    cr_assert_str_eq(text_at(client_call(client_connect(&daemon), "status", NULL), "hash"), hash);
}

Test(parts, an_earlier_part_that_is_cut_short_is_damage_and_spares_the_later_ones)
{
    const char *hash = play(SERVE("--paused", "--part-bytes=4096"), SIGTERM);
    cr_assert_eq(truncate(scratch_path(part(2)), 3000), 0);
    process_result refused = WORLDD("replay", folder);
    cr_assert_eq(refused.status, 2);
    assert_contains(refused.err, "000002.replay: damaged at byte");
    assert_contains(WORLDD("replay", folder, "--to=1000").out, hash);
}

// Repair

Test(repair, saves_both_sides_of_the_damage_and_says_what_is_lost)
{
    sample made = sample_record(30, 10);
    made.bytes[made.ends[14] + 3] ^= 1;
    scratch_write_bytes("damaged.replay", made.bytes, made.size);
    world_value account = printed(WORLDD("repair", "damaged.replay", "saved.replay"));
    cr_assert_str_eq(json_of(member_at(account, "lost")), quoted("[{'firstTick':15,'tick':19}]"));
    assert_contains(json_of(account), scratch_text("\"damagedAt\":%zu", made.ends[14]));
    assert_contains(WORLDD("replay", "saved.replay").out, scratch_text("%016llx", (unsigned long long)made.hashes[14]));
    assert_contains(WORLDD("replay", "saved.from-20.replay").out,
                    scratch_text("%016llx", (unsigned long long)made.hashes[30]));
    cr_assert_eq(WORLDD("repair", "damaged.replay", "saved.replay").status, 2);
    cr_assert_eq(WORLDD("repair", "damaged.replay", "damaged.replay", "--force").status, 2);
    cr_assert_eq(WORLDD("repair", scratch_write("level.json", "{}"), "other.replay").status, 2);
}

// Returns how many ticks' states were saved, each of which replays to its true hash.
static uint64_t repair_and_verify(const sample *made, const char *path, const char *output)
{
    repair damaged;
    world_error error;
    uint64_t ticks = 0;
    world *w = test_world(NULL);
    for (bool good = repair_open(&damaged, path, w, &error); good && damaged.has_next;) {
        repair_stretch stretch;
        world_replay_info info;
        if (!repair_save_next(&damaged, output, true, &stretch, &error) ||
            sample_verify(output, &info, &error) != WORLD_REPLAY_OK) {
            cr_assert_fail("%s", error.message);
        } else if (!info.closed || info.last_tick != stretch.last_tick ||
                   info.last_hash != made->hashes[info.last_tick]) {
            cr_assert_fail("a stretch that ends at tick %d is not as recorded", (int)stretch.last_tick);
        }
        ticks += stretch.last_tick - stretch.first_tick + 1;
    }
    repair_close(&damaged);
    world_destroy(w);
    return ticks;
}

Test(repair, a_changed_byte_costs_one_keyframe_interval_at_most_unless_it_is_the_salt)
{
    enum { TICKS = 9, INTERVAL = 3, SALT = 16, STRIDE = 11 };
    sample made = sample_record(TICKS, INTERVAL);
    for (size_t at = 0; at < made.size; at += STRIDE) {
        made.bytes[at] ^= 0x10;
        const char *path = scratch_write_bytes("damaged", made.bytes, made.size);
        made.bytes[at] ^= 0x10;
        uint64_t saved = repair_and_verify(&made, path, scratch_path("saved"));
        cr_assert(saved >= TICKS + 1 - INTERVAL || (at >= SALT && at < SALT + 8), "byte %zu: %d", at, (int)saved);
    }
}

// Changes one byte in each record of these kinds, by turns its kind, size, payload and checksum.
static const char *spoil(const char *path, unsigned kinds)
{
    size_t size = 0;
    size_t count = 0;
    char *bytes = scratch_read(path, &size);
    world_error error;
    world_replay *replay = world_replay_open(scratch_path(path), &error);
    cr_assert(replay != NULL, "%s", error.message);
    for (record found = {.next_offset = replay->body_offset}; found.next_offset < size;) {
        cr_assert(source_record(&replay->file, found.next_offset, &found, &error));
        if (kinds >> found.kind & 1) {
            const uint64_t places[] = {found.offset, found.offset + 1, found.offset + 2, found.next_offset - 1};
            bytes[places[count++ % WORLD_COUNT(places)]] ^= 0x0e;
        }
    }
    world_replay_close(replay);
    cr_assert_gt(count, 0);
    return scratch_write_bytes("damaged.replay", bytes, size);
}

Test(repair, damage_to_what_is_neither_an_input_nor_a_seal_costs_no_tick)
{
    const char *hash = play(SERVE("--paused", "--trace", "--fsync=always"), SIGTERM);
    const unsigned all = 1U << RECORD_SYNC | 1U << RECORD_TRACE | 1U << RECORD_TIME | 1U << RECORD_KEYFRAME;
    const unsigned cases[] = {1U << RECORD_SYNC, 1U << RECORD_TRACE, 1U << RECORD_KEYFRAME, all};
    for (size_t i = 0; i < WORLD_COUNT(cases); i++) {
        world_value account = printed(WORLDD("repair", spoil(part(1), cases[i]), "saved.replay", "--force"));
        cr_assert_str_eq(json_of(member_at(account, "lost")), "[]");
        cr_assert_str_eq(text_at(printed(WORLDD("replay", "saved.replay")), "hash"), hash);
        cr_assert_eq(integer_at(printed(WORLDD("info", "saved.replay")), "inputs"), 10);
    }
}

Test(repair, every_tick_can_be_sought_after_damaged_keyframes)
{
    sample made = sample_record(30, 10);
    made.bytes[made.ends[0] - 1] ^= 1;
    made.bytes[made.ends[20] - 1] ^= 1;
    const char *path = scratch_write_bytes("damaged.replay", made.bytes, made.size);
    cr_assert_eq(repair_and_verify(&made, path, scratch_path("saved.replay")), 31);
    for (int tick = 0; tick <= 30; tick += 5) {
        assert_contains(WORLDD("replay", "saved.replay", scratch_text("--to=%d", tick)).out,
                        scratch_text("%016llx", (unsigned long long)made.hashes[tick]));
    }
}

Test(repair, a_lost_input_or_seal_is_not_passed_over)
{
    sample made = sample_record(30, 10);
    for (size_t tick = 12; tick <= 13; tick++) { // an idle tick follows 13, and an input 12
        made.bytes[made.ends[tick]] = RECORD_TIME;
        const char *path = scratch_write_bytes("damaged.replay", made.bytes, made.size);
        made.bytes[made.ends[tick]] = tick == 12 ? RECORD_INPUTS : RECORD_SEAL;
        cr_assert_eq(repair_and_verify(&made, path, scratch_path("saved.replay")), tick + 1 + 11);
    }
}

Test(repair, a_late_keyframe_may_read_on_from_the_middle_of_the_damage)
{
    world *w = test_world(NULL);
    world_error error;
    world_recorder_options options = {.keyframe_ticks = 2, .trace = true};
    world_recorder *recorder = recorder_start_hosted(w, scratch_path("late.replay"), &options, &error);
    cr_assert(recorder != NULL, "%s", error.message);
    cr_assert(world_step(w) && world_step(w));
    recorder_job *keyframe = recorder_begin_keyframe(recorder, (world_value){0});
    recorder_job *sync = recorder_begin_sync(recorder);
    recorder_job_run(keyframe);
    recorder_job_run(sync);
    cr_assert(recorder_finish_job(recorder, sync) && world_step(w));
    cr_assert(recorder_finish_job(recorder, keyframe) && world_step(w) && world_recorder_close(recorder, &error));
    printed(WORLDD("repair", spoil("late.replay", 1U << RECORD_TRACE | 1U << RECORD_SYNC), "saved.replay"));
    cr_assert_eq(integer_at(printed(WORLDD("info", "saved.replay")), "keyframes"), 2);
    assert_contains(WORLDD("replay", "saved.replay", "--to=4").out,
                    scratch_text("%016llx", (unsigned long long)world_hash(w)));
    test_finish(w);
}
