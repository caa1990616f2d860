# cmake -DINPUT=<fatbin> -DOUTPUT=<source> -P Embed.cmake
#
# Writes the fatbin as an array. MSVC has no .incbin, and limits the length of a string.

file(READ "${INPUT}" hex HEX)
string(REPEAT "[0-9a-f]" 64 one_line)
string(REGEX REPLACE "(${one_line})" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "namespace gpuship::runtime {
const void* embedded_kernels();
const void* embedded_kernels() {
alignas(16) static const unsigned char fatbin[] = {
${bytes}};
return fatbin;
}
}
")
