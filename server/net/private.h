// What the files that make up a connection share.

#ifndef SERVER_NET_PRIVATE_H
#define SERVER_NET_PRIVATE_H

#include "server/net/connection.h"

static inline uv_stream_t *connection_stream(connection *link)
{
    return (uv_stream_t *)&link->socket;
}

static inline int connection_descriptor(const connection *link)
{
    uv_os_fd_t descriptor = -1;
    uv_fileno((const uv_handle_t *)&link->socket, &descriptor);
    return descriptor;
}

static inline bool connection_is_closed(const connection *link)
{
    return uv_is_closing((const uv_handle_t *)&link->socket) != 0;
}

static inline uint64_t connection_now_ms(const connection *link)
{
    return uv_now(link->socket.loop);
}

static inline bool connection_is_leaving(const connection *link)
{
    return link->parted != NULL || link->detached != NULL;
}

// connection.c
void connection_close_if_finished(connection *link);
void connection_disown(connection *link);

// output.c
void connection_hold_output(connection *link); // until its gate releases it
void connection_write_released(connection *link);
void connection_cut_off_if_stalled(connection *link);

// moving.c
void connection_leave_if_ready(connection *link);

#endif
