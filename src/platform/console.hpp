// For the `gpuship` command only: the library never prints.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace gpuship::platform {

// A program's arguments in UTF-8, from those that its main() was given.
std::vector<std::string> program_arguments(int count, char** arguments);

// Writes UTF-8 so that it reads right on a console and stays UTF-8 in a file or a pipe.
void print(std::FILE* stream, std::string_view text);

// Keeps a crash from opening a window that would wait for the user.
void fail_quietly();

}  // namespace gpuship::platform
