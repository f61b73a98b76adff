# Joins the files of src that its input lists into one, with each private header in the place of its first use.

function put(line) {
  if (line != "" || last_line != "") print line
  last_line = line
}

# clshim's symbols are hidden, but those that the system's headers declare must not be.
function set_hiding(is_wanted) {
  if (is_wanted != is_hiding) put(is_wanted ? "CLSHIM_START_HIDING" : "CLSHIM_STOP_HIDING")
  is_hiding = is_wanted
}

function add(file,    line, name, status) {
  while ((status = getline line < file) > 0) {
    sub(/\r$/, "", line)
    name = line
    sub(/^#include ["<]/, "", name)
    sub(/[">].*/, "", name)
    if (line ~ /^#include ("|<clshim\/)/) {
      if (!(name in added) || name ~ /\.def$/) { # a table is included once for each use
        added[name]
        add((name ~ /^clshim\// ? "include/" : "src/") name)
      }
    } else if (line ~ /^#include </) {
      set_hiding(name ~ /^CL\//)
      put(line)
    } else if (line ~ /^namespace clshim_impl/) { # only local types keep the library's templates from being exported
      set_hiding(1)
      put("namespace { " line)
    } else if (line ~ /^}  \/\/ namespace clshim_impl/) {
      put("}}")
    } else if (line != "#pragma once" && line != "[[gnu::visibility(\"hidden\")]]") {
      if (line != "") set_hiding(1)
      put(line)
    }
  }
  if (status < 0) {
    print "amalgamate: cannot read " file > "/dev/stderr"
    exit 1
  }
  close(file)
}

function add_all(files,    list, count, i) {
  count = split(files, list)
  for (i = 1; i <= count; ++i) {
    put("")
    put("// ---- " list[i] " ----")
    add("src/" list[i])
  }
}

/^[a-z]/ {
  sub(/\r$/, "")
  system_name = $1 ~ /windows/ ? "windows" : $1 ~ /posix/ ? "posix" : "common"
  files[system_name] = files[system_name] " " $1
}

END {
  while ((getline line < "meson.build") > 0) {
    if (line ~ /^  version: / && match(line, /[0-9.]+/)) version = substr(line, RSTART, RLENGTH)
  }
  print "// clshim " version " in one file, written by tools/amalgamate. Compile it as C++17 or later.\n//"
  while ((getline line < "LICENSE") > 0) print "// " line
  print "\n#define CLSHIM_WITH_DEFINITIONS"
  if (last_part == "app") print "#define CLSHIM_WITH_HOOKS"
  if (last_part == "core") print "#undef _GLIBCXX_ASSERTIONS  // they would need the C++ runtime\n#define _GLIBCXX_NO_ASSERTIONS 1"
  while ((getline line < "tools/common/amalgam_start.inc") > 0) print line
  is_hiding = 1
  add_all(files["common"])
  # Last, so that the macros of system headers meet little of our code.
  print "#ifdef _WIN32"
  for (name in added) common[name]
  add_all(files["windows"])
  print "#else"
  for (name in added) if (!(name in common)) delete added[name]
  add_all(files["posix"])
  print "#endif\nCLSHIM_STOP_HIDING"
}
