/* Preloaded, it shows the file OTHER_OWNERS as another user's, and OTHER_GROUPS as another group's. A test's own user
 * namespace knows only one of each. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int is_named_by(const char* variable, const char* file) {
  const char* const named = getenv(variable);
  return named != NULL && strcmp(named, file) == 0;
}

int show_other_owner(const char* file, struct stat* status) __asm__("lstat64");
int show_other_owner(const char* file, struct stat* status) {
  const int result = fstatat(AT_FDCWD, file, status, AT_SYMLINK_NOFOLLOW);
  if (is_named_by("OTHER_OWNERS", file)) status->st_uid = 1234;
  if (is_named_by("OTHER_GROUPS", file)) status->st_gid = 1234;
  return result;
}
