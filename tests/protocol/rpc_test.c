// The rules of the JSON-RPC 2.0 specification, against a server whose every method returns null.

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "protocol/rpc.h"

static void swap_quotes(char *text, char from, char to)
{
    for (char *quote = strchr(text, from); quote != NULL; quote = strchr(quote, from)) {
        *quote = to;
    }
}

// In both texts ' stands for ". `expected` is each reply's id and code, with 0 for a result.
static void assert_replies(const char *sent, const char *expected)
{
    char *text = strdup(sent);
    swap_quotes(text, '\'', '"');
    rpc_message message = {0};
    rpc_message_parse(&message, text, strlen(text));
    free(text);

    world_buffer reply = {0};
    bool whole = false;
    for (rpc_request request; rpc_message_next(&message, &request);) {
        cr_assert_not(whole);
        char code[16];
        snprintf(code, sizeof code, "%d", request.code);
        whole = rpc_write_reply(&reply, &request.envelope, code);
    }
    cr_assert_eq(whole, reply.size > 0);
    char *replies = (char *)world_buffer_text(&reply);
    swap_quotes(replies, '"', '\'');
    static const char head[] = "'jsonrpc':'2.0','id':";
    for (char *found = strstr(replies, head); found != NULL; found = strstr(found, head)) {
        memmove(found, found + strlen(head), strlen(found + strlen(head)) + 1);
    }
    cr_assert_str_eq(replies, expected, "%s gave %s", sent, replies);
    world_buffer_free(&reply);
    rpc_message_free(&message);
}

Test(rpc, an_id_comes_back_exactly)
{
    assert_replies("{'id':9007199254740991,'method':'m'}", "{9007199254740991,0}");
    assert_replies("{'id':'a\\n','method':'m','jsonrpc':'2.0'}", "{'a\\n',0}");
    assert_replies("{'id':null,'method':'m'}", "{null,0}");
    assert_replies("{'params':{'id':1},'method':'id', 'id' : -18446744073709551615}", "{-18446744073709551615,0}");
    assert_replies("[{'id':'x,\\'','method':'m'},[1,2],{'id':0.10,'method':'m'},{'id':9007199254740993,'method':'m'}]",
                   "[{'x,\\'',0},{null,-32600},{0.10,0},{9007199254740993,0}]");
}

Test(rpc, a_notification_gets_no_reply_even_if_it_fails)
{
    assert_replies("{'method':'m'}", "");
    assert_replies("{'method':'m','params':[1]}", "");
    assert_replies("[{'method':'m'},{'method':'m'}]", "");
    assert_replies("[{'method':'m'},{'id':1,'method':'m'},{'method':'m'}]", "[{1,0}]");
}

Test(rpc, what_is_not_a_request_is_answered_as_invalid)
{
    assert_replies("{'id':1,'method':", "{null,-32700}");
    assert_replies("[]", "{null,-32600}");
    assert_replies("[1,2]", "[{null,-32600},{null,-32600}]");
    assert_replies("7", "{null,-32600}");
    assert_replies("{'method':1}", "{null,-32600}");
    assert_replies("{'id':true,'method':'m'}", "{null,-32600}");
    assert_replies("{'id':1}", "{1,-32600}");
    assert_replies("{'id':1,'method':'m','jsonrpc':'1.0'}", "{1,-32600}");
    assert_replies("{'id':1,'method':'m','params':3}", "{1,-32600}");
    assert_replies("{'id':1,'method':'m','parms':{}}", "{1,-32600}");
}

Test(rpc, params_go_by_name_and_may_be_empty)
{
    assert_replies("{'id':1,'method':'m','params':[1]}", "{1,-32602}");
    assert_replies("{'id':1,'method':'m','params':[]}", "{1,0}");
    assert_replies("{'id':1,'method':'m','params':null}", "{1,0}");
}

Test(rpc, a_batch_past_the_limit_is_refused_whole)
{
    world_buffer batch = {0};
    for (int i = 0; i <= RPC_MAX_BATCH; i++) {
        world_buffer_print(&batch, "%s1", i == 0 ? "[" : ",");
    }
    world_buffer_print(&batch, "]");
    assert_replies(world_buffer_text(&batch), "{null,-32000}");
    world_buffer_free(&batch);
}
