// However an editor saved a level, and wherever, it is the same world.

#include <criterion/criterion.h>
#include <string.h>

#include "tests/end_to_end/process.h"

// The same document with its keys in two orders. A ' stands for ", and a ~ for an e with an acute accent.
static const struct {
    const char *name, *text, *reordered;
} formats[] = {
    {"a.json", "{'version':1,\n'entities':[{'key':'caf~',\n'transform':{'position':[1,2,3],'scale':[2,2,2]}}]}\n",
     "{'entities':[{'transform':{'scale':[2,2,2],'position':[1,2,3]},'key':'caf\\u00e9'}],'version':1}"},
    {"a.rig",
     "{'rig':'0.26.0',\n'entities':[{'id':'caf~',\n'components':{'rig.spatial.transform':{'position':[1,2,3]},"
     "'x.my.data':{'a':1,'b':2}}}]}\n",
     "{'entities':[{'components':{'x.my.data':{'b':2,'a':1},'rig.spatial.transform':{'position':[1,2,3]}},"
     "'id':'caf\\u00e9'}],'rig':'0.26.0'}"},
    {"a.iwsdk.scene.json",
     "{'version':'iwsdk.scene.v1',\n'units':'meters','resources':{},\n'nodes':[{'id':'a','name':'caf~'}]}\n",
     "{'nodes':[{'name':'caf\\u00e9','id':'a'}],'resources':{},'units':'meters','version':'iwsdk.scene.v1'}"},
    {"a.gltf",
     "{'asset':{'version':'2.0'},\n'scenes':[{'nodes':[0]}],\n'nodes':[{'name':'caf~','translation':[1,2,3]}]}\n",
     "{'nodes':[{'translation':[1,2,3],'name':'caf\\u00e9'}],'scenes':[{'nodes':[0]}],'asset':{'version':'2.0'}}"},
};

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct saving {
    encoding encoding;
    bool has_mark, has_crlf;
} saving;

static size_t put(char *at, unsigned code, encoding how)
{
    if (how != UTF8) {
        at[how == UTF16_BIG] = (char)(code & 0xff);
        at[how != UTF16_BIG] = (char)(code >> 8);
        return 2;
    }
    if (code < 0x80) {
        *at = (char)code;
        return 1;
    }
    const char *bytes = code == 0xfeff ? "\xef\xbb\xbf" : "\xc3\xa9";
    return (size_t)(stpcpy(at, bytes) - at);
}

static const char *closing_line(const char *name, const char *text, saving how)
{
    char bytes[2048];
    size_t size = how.has_mark ? put(bytes, 0xfeff, how.encoding) : 0;
    for (; *text != 0; text++) {
        size += *text == '\n' && how.has_crlf ? put(bytes + size, '\r', how.encoding) : 0;
        unsigned code = *text == '\'' ? '"' : (unsigned)*text;
        size += put(bytes + size, code == '~' ? 0xe9 : code, how.encoding);
    }
    scratch_write_bytes(name, bytes, size);
    process_result result = WORLDD("run", name, "--ticks", "1");
    cr_assert_eq(result.status, 0, "%s", result.err);
    cr_assert_null(strstr(result.out, "\"entities\":0"));
    return result.out;
}

Test(variants, ordinary_differences_change_no_formats_hash)
{
    static const saving savings[] = {
        {UTF8, true, false}, {UTF8, false, true}, {UTF16_LITTLE, true, true}, {UTF16_LITTLE}, {UTF16_BIG, true},
    };
    scratch_folder("mes sc\xc3\xa8nes");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const char *name = formats[i].name;
        const char *clean = closing_line(name, formats[i].text, (saving){0});
        for (size_t j = 0; j < sizeof savings / sizeof *savings; j++) {
            cr_assert_str_eq(closing_line(name, formats[i].text, savings[j]), clean, "%s, saving %zu", name, j);
        }
        cr_assert_str_eq(closing_line(name, formats[i].reordered, (saving){0}), clean, "%s, reordered", name);
        const char *moved = scratch_text("mes sc\xc3\xa8nes/\xc3\xa9t\xc3\xa9 %s", name);
        cr_assert_str_eq(closing_line(moved, formats[i].text, (saving){0}), clean, "%s", moved);
    }
}
