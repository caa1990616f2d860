// For the `gpuship` command only: the library never prints.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace gpuship::platform {

// A program's arguments in UTF-8, from those that its main() was given.
std::vector<std::string> program_arguments(int count, char** arguments);

// Writes UTF-8 so that it reads right on a console and stays UTF-8 in a file or a pipe.
void print(std::FILE* stream, std::string_view text);

// Whether a person is watching the standard output.
bool is_interactive();

// Where a person finds a file that was saved for them.
Path desktop_folder();

// Opens a text file in its usual program, where the system has such a thing.
void show_file(const Path& path);

// Keeps a crash from opening a window that would wait for the user.
void fail_quietly();

}  // namespace gpuship::platform
