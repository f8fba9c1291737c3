package dev.penstock.internal.table.index;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The stored form of some boxed values of one scalar type, and of whether there are NULLs beside them. */
record StoredValueList(List<Object> values, boolean hasNulls) {
    byte[] toBytes() {
        ByteArrayDataOutput output = ByteStreams.newDataOutput();
        output.writeBoolean(hasNulls);
        for (Object value : values) {
            if (value instanceof Long number) {
                output.writeLong(number);
            } else if (value instanceof Double number) {
                output.writeDouble(number);
            } else {
                byte[] bytes = value instanceof Bytes text ? text.array() : ((BigInteger) value).toByteArray();
                output.writeInt(bytes.length);
                output.write(bytes);
            }
        }
        output.write(new byte[IndexByteRange.CHECKSUM_BYTES]);
        byte[] bytes = output.toByteArray();
        IndexByteRange.seal(bytes, 0, bytes.length);
        return bytes;
    }

    /** Empty if the piece is damaged. */
    static Optional<StoredValueList> read(IndexByteRange piece, Type type) throws IOException {
        byte[] bytes = piece.read(0, piece.length());
        if (bytes == null) {
            return Optional.empty();
        }
        ByteBuffer input = ByteBuffer.wrap(bytes, 1, bytes.length - 1 - IndexByteRange.CHECKSUM_BYTES);
        Column kind = Column.of(type);
        List<Object> values = new ArrayList<>();
        while (input.hasRemaining()) {
            if (kind instanceof LongColumn) {
                values.add(input.getLong());
            } else if (kind instanceof DoubleColumn) {
                values.add(input.getDouble());
            } else {
                byte[] value = new byte[input.getInt()];
                input.get(value);
                values.add(kind instanceof BytesColumn ? new Bytes(value) : new BigInteger(value));
            }
        }
        return Optional.of(new StoredValueList(values, bytes[0] != 0));
    }
}
