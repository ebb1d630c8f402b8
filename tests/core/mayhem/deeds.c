// The deeds are patterns of JSON, with ' for ", and ` for " inside a string. Each # becomes a digit, each ~ a number,
// each ? a boolean, and <a|b> one of its choices.

#include "tests/core/mayhem/mayhem.h"

#include <world/json.h>

enum { DIGITS = 4, DEEDS_PER_SEED = 24 };

#define KEY "'<k#|k#|k#|k#|k#|k#|n#|k#/egg|k#/node#>'"
#define PLAYER "'<ann|bob>'"
#define ASSET "'<kite|kite|late|lazy>'"
#define KIND "'<imp|imp|clinger|elf|elf|ghost|quick>'"
#define WIRED "{'name':" KIND "<||,'enabled':?>}"
#define ADDRESS                                                                                                        \
    "'<transform.position.x|transform.scale.y|transform.rotation.w|hot.degrees|bag.n|extras.n|material.opacity|"       \
    "visibility.visible|modelNode.node|animation.time|lfo.phase|hidden.fromOwner|hxt.degrees>'"
#define DRIVER "'property':" ADDRESS "<||,'target':" KEY ">"
#define NUMBER "<~|~|~|~|0|1e308|-1e308>"

// Scripts

#define ELF                                                                                                            \
    "{'source':'local lore = require(`lore`) local elf = {params = {pace = <1|1|2.5>},"                                \
    " state = {n = 0, said = ``, seen = {}<||, more = 7|, more = `x`>}}"                                               \
    " function elf.wake(self, what) self.state.n = self.state.n + lore.step world.call(`meddle`) end"                  \
    " function elf.start(self) self:<after|every>(0.0#, `wake`, 1) self:subscribe(`<ping|entity:*>`, `wake`) end"      \
    " function elf.update(self) local seen = self.state.seen seen[world.tick() % 3 + 1] = {world.query(`<lfo|hot>`)}"  \
    "  if self.entity and world.random(8) == 1 then <self.state.n = self.entity:world_position().x|"                   \
    "  self.entity:get(`<hxt|hidder|behaviour:elg>.degrees`)|self.entity:delete()|self.entity:attach(`quick`)|"        \
    "  self.entity:get(`bag`).n = 3|self:detach()> end end"                                                            \
    " function elf.frame(self) local seen = self.state.seen[1] if self.entity then self.entity:world_scale() end end"  \
    " <elf.attach|elf.detach|elf.post_update> = elf.wake"                                                              \
    " elf.events = {[`script:error`] = function(self, data) self.state.said = data.message end}"                       \
    " elf.commands = {<poke|poke|prod> = {role = `player`, run = function(self) return world.random(9) end},"          \
    "  peek = {writes = false, run = function(self) return self and self.state.seen end}} return elf'}"
#define GHOST                                                                                                          \
    "{'source':'return {state = {n = <0|0|vec3()>}, needs = {<hot = {component = `hot`}|elf = {script = `elf`}|"       \
    "boss = {entity = `k#`}|boss = {entity = `k#`, optional = true}>},"                                                \
    " <start|update> = function(self) self.state.n = self.state.n + 1 end}'}"
#define QUICK                                                                                                          \
    "{'source':'return {params = {x = 1.0}, update = function(self) self.entity:set_position(self.params.x, 0, 0)"     \
    " <|world.call(`meddle`)> self.entity:set_scale(self.params.x) end}'}"
#define LORE "{'source':'return {step = #}'}"

// Levels

#define MODEL                                                                                                          \
    "{'meshes':[{'min':[0,0,0],'max':[1,1,<1|2>]}],'nodes':[{'name':'n0','extras':{'n':1}},{'parent':0,'mesh':0}],"    \
    "'animations':[{'duration':0.1,'channels':[{'node':<0|1>,'path':'position','times':[0,0.1],"                       \
    "'values':[0,0,0,1,2,3]}]}]}"
#define HOT "'hot':{'degrees':{'type':'<f32|f32|f32|i32>'}}"
#define SCHEMAS                                                                                                        \
    "'schemas':{'bag':'value'," HOT "<||,'hat':{'degrees':{'type':'f64','default':#}}|,'hut':'value'|"                 \
    ",'hat':'value','hut':{}>"
#define PLAYERS                                                                                                        \
    "'players':{'prefab':'<nest|nest|cube|needy>','onLeave':'<keep|release|delete>','may':{'create':['cube','nest'],"  \
    "'change':['hot','hidden','material'],'reparent':true,'delete':true}}"
#define PREFABS                                                                                                        \
    "'prefabs':{'nest':{'kind':'cube','params':{'material':'brass'},'components':{'behaviours':[{'name':'imp'}]},"     \
    " 'children':[{'key':'egg','kind':'hatch','components':{'hot':{},'tween':{'target':'egg','property':'hot.degrees'" \
    "}}},{'kind':'<empty|camera|audio>'}]},"                                                                           \
    "'needy':{'components':{<'binding':{'source':'k#'}|'behaviours':[{'name':'clinger'}]>}},"                          \
    "'tinted':{'components':{'material':{'opacity':0.5}}},"                                                            \
    "'flier':{'kind':'model','params':{'asset':" ASSET "},'children':[{'key':'egg','kind':'nest'}]}}"
#define ASSETS                                                                                                         \
    "'assets':{'kite':{'data':" MODEL ",'persistent':?},'late':{'path':'l','priority':'background'},"                  \
    "'lazy':{'path':'z','priority':'lazy','persistent':?}}"
#define SCRIPTS "'scripts':{'elf':" ELF ",'ghost':" GHOST ",'lore':" LORE ",'quick':" QUICK "},'script':{'name':'elf'}"
#define LEVEL                                                                                                          \
    "{" SCHEMAS "<}," PLAYERS "|}," PLAYERS "|}|,'<owner|hidden|hidder>':{'degrees':{'type':'f32'}}}>," PREFABS        \
    "," ASSETS ",<" SCRIPTS "|" SCRIPTS "|'behaviours':[{'name':'imp'}]>,"                                             \
    "'resources':{'materials':{'brass':{'metalness':<0|1>}}},'entities':[{'key':'k<0|1>','kind':'<nest|flier>',"       \
    "'persistent':?},{'key':'k<2|3>','persistent':?<|||||,'components':{'cold':{}}>}]}"

// Components, as a name and a value with `between` them.

#define COMPONENTS(between)                                                                                            \
    "<'hot'" between "{'degrees':#}|'bag'" between "{'n':" NUMBER "}|'model'" between "{'asset':" ASSET "}|"           \
    "'animation'" between "{'loop':?}|'lfo'" between "{'amplitude':" NUMBER "}|'binding'" between "{" DRIVER "}|"      \
    "'behaviours'" between "[" WIRED "," WIRED "]|'material'" between "{'name':'<brass|tin>','opacity':0.#}|"          \
    "'joint'" between "{'other':" KEY "}|'meshGeometry'" between "{'shape':'<box|triangles>'}|"                        \
    "'name'" between "{'name':'n#'}|'camera'" between "{'far':1#}|'parentId'" between "{'parentId':" KEY               \
    "}|'audio'" between "{'asset':'lazy'}>"

#define SET(component, value) "set", "{'entity':" KEY ",'component':'" component "','value':" value "}"
#define REMOVE(components) "remove", "{'entity':" KEY ",'component':'<" components ">'}"
#define CREATE(members) "create", "{<'key':'k#'|'key':'k#'|'name':'n#'>,'persistent':<false|?>," members "}"
#define ID "<#|#|1677721<7|8|9>>"

typedef struct pattern {
    const char *method, *params;
    world_role role;
} pattern;

static const pattern creations[] = {
    {CREATE("'kind':'<nest|flier|needy|hatch|audio>'<|,'parent':" KEY ">")},
    {CREATE("'parent':" KEY ",'transform':{'position':[~,~,~],'scale':[~,1,#]}")},
    {CREATE("'kind':'model','params':{'asset':" ASSET "},'components':{'animation':{}}")},
    {CREATE("'kind':'<empty|cube|hatch|nest>','components':{" COMPONENTS(":") "}")},
    {CREATE("'kind':'camera','params':{'near':<5|15>},'components':{" COMPONENTS(":") "}")},
    {CREATE("'components':{" COMPONENTS(":") ",'tween':{" DRIVER "}}")},
    {CREATE("'kind':'nest','overrides':{'egg':{'components':{" COMPONENTS(":") "}}}")},
    {CREATE("'kind':'tinted','components':{'material':{<'name':'tin'|'texture':'none'|'opacity':0>}}")},
    {CREATE("'components':{'hot':{},'bag':{'n':1},'script':[" WIRED "]}")},
};

static const pattern changes[] = {
    {"delete", "{'entity':" KEY ",'dispose':?}"},
    {"delete", "{'entity':" KEY ",'children':'detach'}"},
    {"disposeUnused", "{}"},
    {"setParent", "{'entity':" KEY ",'parent':<" KEY "|null>,'preserveWorldTransform':?}"},
    {"setParent", "{'entity':'k#/node#','parent':<" KEY "|null>}"},
    {"set", "{'entity':" KEY ",'component':" COMPONENTS(",'value':") "}"},
    {SET("transform", "{'position':[~,~,~],'rotation':[~,~,~,~],'scale':[~,#,<1|1e30>]}")},
    {SET("velocity", "{'linear':[~,0,<0|3e38>],'angular':[0,<0|~>,0]}")},
    {SET("<orbit|euler|pointMass>", "{}")},
    {SET("name", "{'name':'n#'}")},
    {SET("tags", "{'tags':['t#','t#']}")},
    {SET("<hot|hat|hut|owner|hidden>", "{'degrees':#}")},
    {SET("model", "{'asset':<" ASSET "|''>}")},
    {SET("modelNode", "{<'model':" KEY "|'model':null,'asset':" ASSET "|'node':#>}")},
    {SET("animation", "{<'playing':?|'speed':~|'clip':#|'asset':" ASSET ">,'loop':?}")},
    {SET("tween", "{" DRIVER ",'from':" NUMBER ",'to':" NUMBER ",'duration':0.#,'loop':?,'playing':true}")},
    {SET("lfo", "{'frequency':#,'amplitude':" NUMBER "}")},
    {SET("binding", "{" DRIVER ",'source':" KEY ",'additive':?}")},
    {SET("material", "{<'name':'<brass|tin>'|'name':'tin','texture':" ASSET "|'opacity':0.#>}")},
    {SET("meshGeometry", "{<'name':'ball'|'name':'ball','radius':#|'shape':'<cone|triangles>'>}")},
    {SET("<audio|audioListener|camera>", "{}")},
    {SET("visibility", "{'visible':?}")},
    {SET("hidden", "{'fromOwner':?}")},
    {SET("owner", "{'player':" PLAYER "}")},
    {SET("<script|behaviours>", "[" WIRED "," WIRED "]")},
    {REMOVE("hot|bag|hat|hut|owner|hidden")},
    {REMOVE("model|modelNode|animation")},
    {REMOVE("behaviours|script")},
    {REMOVE("material|meshGeometry|audioListener|camera|lfo|name|parentId")},
    {"attach", "{<'entity':" KEY ",|>'name':" KIND "}"},
    {"detach", "{<'entity':" KEY ",|>'name':" KIND "}"},
    {"setBehaviour", "{<'entity':" KEY ",|>'name':" KIND ",'enabled':?}"},
    {"setBehaviour", "{'entity':" KEY ",'name':'quick','params':{'x':~}}"},
    {"emit", "{'name':'ping','data':{'entity':#}}"},
    {"startTimer", "{'ticks':#,'repeat':?,<'event':'ping'|'handler':'meddle'>,'owner':" KEY "}"},
    {"cancelTimer", "{'timer':" ID "}"},
    {"input", "{'actions':{'a#':<?|~>,'b':?}<|,'tick':<#|1#|2#|3#>>}", WORLD_PLAYER},
    {"releaseInput", "{}", WORLD_PLAYER},
    {"join", "{'player':" PLAYER ",'data':#}"},
    {"join", "{'player':" PLAYER "}"},
    {"leave", "{'player':" PLAYER "}"},
    {"setConnected", "{'player':" PLAYER ",'connected':?}"},
    {"<configure|finish>", "{}"},
    {"create", "{'kind':'<cube|nest>'<|,'parent':" ID ">}", WORLD_PLAYER},
    {"<delete|setParent>", "{'entity':" KEY "}", WORLD_PLAYER},
    {SET("<hot|hidden|material>", "{}"), WORLD_PLAYER},
    {"<poke|prod|proke>", "{}", WORLD_PLAYER},
    {"loadAsset", "{'asset':" ASSET "}"},
    {"deliverAsset", "{'request':<2|3|" ID ">,<'data':" MODEL "|'data':" MODEL "|'data':3|'reason':'io'>}"},
    {"deliverAsset", "{'request':<2|3|4|5|6>,'data':" MODEL "}"},
    {"deliverLevel", "{'request':" ID ",<'data':" LEVEL "|'reason':'io'>}"},
    {"loadLevel", "{'document':" LEVEL "}"},
    {"loadLevel", "{'document':<" LEVEL "|{}>}"},
    {"reload", "{'scripts':{<'elf':" ELF "|'ghost':" GHOST "|'quick':" QUICK "|'lore':" LORE "|'elg':" GHOST "|"
               "'<elf|imp|quick>':{'source':'return <{}|3|{>'}>}}"},
};

static const pattern reads[] = {
    {"<get|bounds>", "{'entity':" KEY "}"},
    {"get", "{'entity':" KEY "}", WORLD_PLAYER},
    {"find", "{<'name':'n#'|'tag':'t#'|'with':'hot'|'behaviour':" KIND "|'parent':" KEY ">}"},
    {"find", "{}", WORLD_PLAYER},
    {"<resources|assets|players|peek|peek>", "{}"},
};

// Past the next `|` or `>` that is in no inner choice.
static const char *skip_choice(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != '|' && *at != '>'); at++) {
        depth += (*at == '<') - (*at == '>');
    }
    return at + 1;
}

static const char *choose(dice *d, const char *first)
{
    uint32_t count = 1;
    for (const char *at = skip_choice(first); at[-1] == '|'; at = skip_choice(at)) {
        count++;
    }
    for (uint32_t left = dice_below(d, count); left > 0; left--) {
        first = skip_choice(first);
    }
    return first;
}

static void fill_in(dice *d, const char *at, world_buffer *text)
{
    while (*at != 0) {
        char mark = *at++;
        if (mark == '<') {
            at = choose(d, at);
        } else if (mark == '|') {
            while (at[-1] != '>') {
                at = skip_choice(at);
            }
        } else if (mark == '#') {
            world_buffer_print(text, "%u", dice_below(d, DIGITS));
        } else if (mark == '~') {
            world_buffer_print(text, "%.1f", dice_between(d, -2, 2));
        } else if (mark == '?') {
            world_buffer_print(text, "%s", dice_below(d, 2) == 0 ? "true" : "false");
        } else if (mark == '`') {
            world_buffer_append(text, "\\\"", 2);
        } else if (mark != '>') {
            world_buffer_append(text, mark == '\'' ? "\"" : &mark, 1);
        }
    }
}

static deed make_deed(dice *d, const pattern *from)
{
    static const char *const players[] = {"ann", "bob"};
    deed made = {{.role = from->role, .player = from->role == WORLD_PLAYER ? players[dice_below(d, 2)] : NULL}};
    world_buffer text = {0};
    world_error error;
    world_buffer_print(&text, "[\"");
    fill_in(d, from->method, &text);
    world_buffer_print(&text, "\",");
    fill_in(d, from->params, &text);
    world_buffer_print(&text, "]");
    world_value both = world_json_parse(world_buffer_text(&text), text.size, &made.params, &error);
    if (both.bytes == NULL) {
        cr_assert_fail("%s in %s", error.message, world_buffer_text(&text));
    }
    world_buffer_free(&text);
    made.request.method = world_value_text(world_value_at(both, 0));
    made.request.params = world_value_at(both, 1);
    return made;
}

deed deed_draw(uint64_t seed, dice *d)
{
    if (dice_below(d, 5) == 0) {
        return make_deed(d, &creations[dice_below(d, WORLD_COUNT(creations))]);
    }
    dice chooser = {seed << 32 | dice_below(d, 4 + seed % DEEDS_PER_SEED)};
    return make_deed(d, &changes[dice_below(&chooser, WORLD_COUNT(changes))]);
}

deed deed_draw_read(dice *d)
{
    return make_deed(d, &reads[dice_below(d, WORLD_COUNT(reads))]);
}

deed deed_draw_level(dice *d)
{
    return make_deed(d, &(pattern){"loadLevel", "{'document':" LEVEL "}"});
}
