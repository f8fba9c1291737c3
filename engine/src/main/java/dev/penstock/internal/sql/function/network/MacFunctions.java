package dev.penstock.internal.sql.function.network;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Hardware addresses, as 48-bit numbers and as text. */
public final class MacFunctions {
    private static final int ADDRESS_BYTES = 6;
    private static final int VENDOR_BYTES = 3;

    /** Two digits and a separator. */
    private static final int BYTE_LENGTH = 3;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("MACNumToString").takes(INTEGER).kernel(STRING, input -> print(input.longs(0))),
            scalar("MACStringToNum").takes(TEXT).kernel(UINT64, parser(ADDRESS_BYTES)),
            scalar("MACStringToOUI").takes(TEXT).kernel(UINT64, parser(VENDOR_BYTES)));

    private MacFunctions() {}

    private static BytesColumn print(LongColumn addresses) {
        int width = ADDRESS_BYTES * BYTE_LENGTH - 1;
        byte[] text = new byte[addresses.size() * width];
        Arrays.fill(text, (byte) ':');
        for (int row = 0; row < addresses.size(); row++) {
            for (int i = 0; i < ADDRESS_BYTES; i++) {
                int unit = (int) (addresses.getLong(row) >>> (Byte.SIZE * (ADDRESS_BYTES - 1 - i)));
                text[row * width + i * BYTE_LENGTH] = (byte) HEX.toHighHexDigit(unit);
                text[row * width + i * BYTE_LENGTH + 1] = (byte) HEX.toLowHexDigit(unit);
            }
        }
        return BytesColumn.ofWidth(text, width, addresses.size());
    }

    /** As in ClickHouse, only the length is checked: a text of another length gives 0, and a bad digit sets eight bits. */
    private static ColumnKernel parser(int byteCount) {
        return Kernels.bytesToLong((data, from, to) -> {
            if (to - from < byteCount * BYTE_LENGTH - 1 || to - from >= ADDRESS_BYTES * BYTE_LENGTH) {
                return 0;
            }
            long number = 0;
            for (int at = from; at < from + byteCount * BYTE_LENGTH; at += BYTE_LENGTH) {
                number = number << Byte.SIZE | digit(data[at]) << 4 | digit(data[at + 1]);
            }
            return number;
        });
    }

    private static long digit(byte character) {
        return Ascii.hexDigit(character) & 0xFF;
    }
}
