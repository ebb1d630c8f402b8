// The locale, the time zone and the working folder must reach no hash and no output.

#include <locale.h>
#include <stdlib.h>

#include "tests/end_to_end/process.h"
#include "tests/support.h"

#define LOCALE "tr_TR.ISO-8859-9"

static const char level[] = "{'schemas':{'ID':{'i':{'type':'f64','default':1234567.25}}},'entities':["
                            "{'key':'I','tags':['i','I','b','B'],'components':{'ID':{},"
                            "'velocity':{'linear':[0.5,1e-7,1234.5],'angular':[0.1,0.2,0.3]}}}]}";

// Turkish has a decimal comma, and capitals and a sorting order of its own. Few machines have it compiled.
static void compile_locale(void)
{
    process_result made = process_run(&(process_def){
        .program = "localedef", .arguments = WORDS("-i", "tr_TR", "-f", "ISO-8859-9", scratch_path(LOCALE))});
    if (made.status != 0) {
        cr_skip_test("localedef cannot make " LOCALE "; Debian's package is locales");
    }
}

TestSuite(surroundings, .init = compile_locale);

static const char *outputs_in(const char *folder, const char *const *environment)
{
    scratch_folder(folder);
    const char *const *commands[] = {
        WORDS("run", scratch_path("level.json"), "--seconds", "0.5", "--record", "a.replay", "--state", "-"),
        WORDS("replay", "../plain/a.replay", "--hashes", "-"),
        WORDS("replay", "a.replay", "--events", "-"),
    };
    const char *all = "";
    for (size_t i = 0; i < WORLD_COUNT(commands); i++) {
        process_result result =
            process_run(&(process_def){.arguments = commands[i], .environment = environment, .folder = folder});
        cr_assert_eq(result.status, 0, "%s", result.err);
        all = scratch_text("%s%s%s", all, result.out, result.err);
    }
    return all;
}

Test(surroundings, change_nothing_that_the_program_writes)
{
    char *json = scratch_read(scratch_write("level.json", level), NULL);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    scratch_write("level.json", json);
    const char *plain = outputs_in("plain", WORDS("LC_ALL=C", "TZ=UTC0"));
    const char *locales = scratch_text("LOCPATH=%s", scratch_path("."));
    const char *foreign = outputs_in("far \xc3\xa7 away", WORDS(locales, "LC_ALL=" LOCALE, "TZ=FAR-13:45"));
    assert_contains(plain, "1234567.25");
    cr_assert_str_eq(foreign, plain);
}

static const char *outcome(void)
{
    world *w = test_world(NULL);
    assert_ok(w, world_load_level(w, test_json("%s", level)));
    test_step(w, 30);
    const char *text =
        scratch_text("%llx %s", (unsigned long long)world_hash(w), test_print(test_call(w, "get", "{'entity':'I'}")));
    test_finish(w);
    return text;
}

Test(surroundings, change_nothing_in_a_host_that_sets_its_locale)
{
    const char *plain = outcome();
    setenv("LOCPATH", scratch_path("."), 1);
    cr_assert_not_null(setlocale(LC_ALL, LOCALE));
    cr_assert_str_eq(scratch_text("%.1f", 0.5), "0,5");
    cr_assert_str_eq(outcome(), plain);
}
