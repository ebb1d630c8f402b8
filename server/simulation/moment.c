#include "server/simulation/moment.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "replays/playhead.h"
#include "replays/times.h"

enum { SECOND_MS = 1000, DAY_SECONDS = 86400 };

typedef struct written_time {
    struct tm parts;
    int milliseconds;
    int zone_seconds; // ahead of UTC
    bool has_date, has_zone;
} written_time;

// January is 0.
static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month] + (month == 1 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

// Each of these moves `at` past what it takes.

static bool take_one_of(const char **at, const char *characters)
{
    bool found = **at != 0 && strchr(characters, **at) != NULL;
    *at += found;
    return found;
}

static bool take_digits(const char **at, int count, int min, int max, int *number)
{
    for (*number = 0; count > 0 && isdigit((unsigned char)**at); count--) {
        *number = *number * 10 + (*(*at)++ - '0');
    }
    return count == 0 && *number >= min && *number <= max;
}

static bool take_date(const char **at, struct tm *parts)
{
    int year = 0;
    int month = 0;
    if (!take_digits(at, 4, 1970, 9999, &year) || !take_one_of(at, "-") || !take_digits(at, 2, 1, 12, &month)) {
        return false;
    }
    parts->tm_year = year - 1900;
    parts->tm_mon = month - 1;
    return take_one_of(at, "-") && take_digits(at, 2, 1, days_in_month(year, month - 1), &parts->tm_mday) &&
           take_one_of(at, "Tt ");
}

static bool take_clock(const char **at, written_time *time)
{
    struct tm *parts = &time->parts;
    if (!take_digits(at, 2, 0, 23, &parts->tm_hour) || !take_one_of(at, ":") ||
        !take_digits(at, 2, 0, 59, &parts->tm_min)) {
        return false;
    }
    if (!take_one_of(at, ":")) {
        return true;
    }
    if (!take_digits(at, 2, 0, 60, &parts->tm_sec)) {
        return false;
    }
    if (!take_one_of(at, ".,")) {
        return true;
    }
    const char *fraction = *at;
    for (int worth = 100, digit = 0; take_digits(at, 1, 0, 9, &digit); worth /= 10) {
        time->milliseconds += digit * worth;
    }
    return *at > fraction;
}

static bool take_zone(const char **at, written_time *time)
{
    time->has_zone = **at != 0;
    if (!time->has_zone || take_one_of(at, "Zz")) {
        return true;
    }
    int sign = **at == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool taken = take_one_of(at, "+-") && take_digits(at, 2, 0, 23, &hours) &&
                 ((!take_one_of(at, ":") && **at == 0) || take_digits(at, 2, 0, 59, &minutes));
    time->zone_seconds = sign * (hours * 60 + minutes) * 60;
    return taken;
}

static bool parse(const char *text, written_time *time)
{
    *time = (written_time){.has_date = strcspn(text, "-") < strcspn(text, ":")};
    return (!time->has_date || take_date(&text, &time->parts)) && take_clock(&text, time) && take_zone(&text, time) &&
           *text == 0;
}

// POSIX's definition of seconds since the epoch. The day may lie past its month's end.
static int64_t utc_seconds(const struct tm *parts)
{
    int64_t year = parts->tm_year;
    int64_t days = (year - 70) * 365 + (year - 69) / 4 - (year - 1) / 100 + (year + 299) / 400 + parts->tm_mday - 1;
    for (int month = 0; month < parts->tm_mon; month++) {
        days += days_in_month(parts->tm_year + 1900, month);
    }
    return ((days * 24 + parts->tm_hour) * 60 + parts->tm_min) * 60 + parts->tm_sec;
}

static int64_t milliseconds_of(const written_time *time)
{
    struct tm parts = time->parts;
    parts.tm_isdst = -1;
    int64_t seconds = time->has_zone ? utc_seconds(&parts) - time->zone_seconds : mktime(&parts);
    return seconds * SECOND_MS + time->milliseconds;
}

// A time without a date is the first that is not before `earliest_ms`.
static int64_t resolve(written_time time, int64_t earliest_ms)
{
    if (time.has_date) {
        return milliseconds_of(&time);
    }
    time_t day_before = (time_t)(earliest_ms / SECOND_MS - DAY_SECONDS);
    struct tm date = {0};
    gmtime_r(&day_before, &date);
    time.parts.tm_year = date.tm_year;
    time.parts.tm_mon = date.tm_mon;
    time.parts.tm_mday = date.tm_mday;
    for (int days = 0; days < 3 && milliseconds_of(&time) < earliest_ms; days++) {
        time.parts.tm_mday++;
    }
    return milliseconds_of(&time);
}

typedef struct time_text {
    char text[48];
} time_text;

static time_text format_time(int64_t time_ms)
{
    time_text out = {""};
    time_t seconds = (time_t)(time_ms / SECOND_MS);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t size = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(out.text + size, sizeof out.text - size, ".%03dZ", (int)(time_ms % SECOND_MS));
    return out;
}

static bool find_tick(const char *text, world_replay *replay, uint64_t *tick, world_error *error)
{
    written_time written;
    if (!parse(text, &written)) {
        return world_error_set(error, WORLD_INVALID,
                               "expected a tick, or a time such as 14:05:30 or 2030-01-31T14:05:30Z, not \"%.100s\"",
                               text);
    }
    // `info` gives the start in whole seconds, which must be accepted.
    int64_t started_ms = (int64_t)(world_replay_describe(replay)->started_ms / SECOND_MS * SECOND_MS);
    int64_t time_ms = resolve(written, started_ms);
    time_point last;
    time_point found;
    if (!times_find(replay, UINT64_MAX - 1, &last, error)) {
        return false;
    }
    if (time_ms < started_ms || (uint64_t)time_ms > last.time_ms + SECOND_MS) {
        return world_error_set(error, WORLD_INVALID, "%.300s holds ticks made from %s to %s, not at %s%s",
                               replay_name(replay), format_time(started_ms).text,
                               format_time((int64_t)last.time_ms).text, format_time(time_ms).text,
                               written.has_zone ? "" : "; a time without a zone is local");
    }
    if (!times_find(replay, (uint64_t)time_ms, &found, error)) {
        return false;
    }
    *tick = found.tick;
    cli_note("%s is tick %" PRIu64, format_time(time_ms).text, *tick);
    return true;
}

bool moment_read(const cli_call *call, const char *option, world_replay *replay, uint64_t *tick, world_error *error)
{
    const char *text = cli_text(call, option);
    if (text == NULL) {
        return true;
    }
    if (text[strspn(text, "0123456789")] != 0) {
        return find_tick(text, replay, tick, error) || cli_blame(call, option, error);
    }
    const world_replay_info *info = world_replay_describe(replay);
    if (!cli_integer(call, option, 0, WORLD_MAX_INTEGER, tick, error)) {
        return false;
    }
    if (*tick < info->first_tick || *tick > info->last_tick) {
        world_error_set(error, WORLD_INVALID, "%.300s holds ticks %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
                        replay_name(replay), info->first_tick, info->last_tick, *tick);
        return cli_blame(call, option, error);
    }
    return true;
}
