// The recordings of every world that the data folder has held, for admins, over HTTP.

#ifndef SERVER_ARCHIVE_H
#define SERVER_ARCHIVE_H

#include "server/http/exchange.h"
#include "server/storage/data_folder.h"

// Answers for NAME, NAME/latest or NAME/NUMBER.replay. Whoever calls it has checked that an admin asks.
void archive_answer(http_exchange *exchange, const data_folder *folder, const char *public_url, const char *path);

#endif
