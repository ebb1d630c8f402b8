#include "tests/end_to_end/hello.h"

#include <string.h>

void write_guarded_files(void)
{
    scratch_write("admin.token", "\xEF\xBB\xBF" ADMIN_TOKEN "\r\n");
    scratch_write("jwt.key", JWT_KEY "\n");
    scratch_write(
        "level.json",
        quoted("{'players':{'prefab':'hero','may':{'create':['cube']}},'prefabs':{'hero':{'kind':'capsule'}}}"));
}

const char *token_for(const char *player, const char *world_name)
{
    const char *line = WORLDD("token", player, "--jwt-key-file", "jwt.key", "--world", world_name).out;
    return scratch_text("%.*s", (int)strcspn(line, "\n"), line);
}

guest greeted(const served *daemon, const char *params)
{
    client *peer = client_connect(daemon);
    world_value welcome = client_call(peer, "hello", params);
    return (guest){peer, welcome, world_value_text(member_at(welcome, "session"))};
}

client *greeted_admin(const served *daemon)
{
    return greeted(daemon, "{'token':'" ADMIN_TOKEN "'}").peer;
}

guest greeted_player(const served *daemon, const char *player)
{
    return greeted(daemon, scratch_text("{'token':'%s'}", token_for(player, "main")));
}

world_value try_hello(const served *daemon, const char *params)
{
    return client_ask(client_connect(daemon), "hello", params);
}

world_value await_notice(client *peer, const char *method)
{
    for (;;) {
        world_value message = client_read(peer);
        const char *name = world_value_text(member_at(message, "method"));
        if (name != NULL && strcmp(name, method) == 0) {
            return member_at(message, "params");
        }
    }
}
