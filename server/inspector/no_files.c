// For a build without the inspector.

#include "server/inspector/files.h"

const inspector_file inspector_files[] = {{0}};
