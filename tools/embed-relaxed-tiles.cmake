# Writes the C++ that embeds the WebAssembly module INPUT to OUTPUT, as the function NAME.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include \"bindings/relaxed_tiles.h\"
std::span<const unsigned char> texel::bindings::${NAME}() {
static constexpr unsigned char bytes[] = {${bytes}};
static_assert(sizeof bytes <= 4096, \"Older Chromium compiles no larger module synchronously.\");
return bytes;
}
")
