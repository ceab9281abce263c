# cmake -DINPUT=a.spv -DOUTPUT=a.h -DSYMBOL=a_spv -P TuffEmbed.cmake: writes little-endian words as a C array.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words "${hex}")
file(WRITE ${OUTPUT} "#include <stdint.h>\nstatic const uint32_t ${SYMBOL}[] = {\n${words}};\n")
