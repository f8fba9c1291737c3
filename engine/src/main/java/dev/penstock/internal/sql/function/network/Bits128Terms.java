package dev.penstock.internal.sql.function.network;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.function.cast.NumberValues;
import java.math.BigInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts an IPv6 address or a UUID between a 128-bit number, a FixedString(16) in network order, and text. */
final class Bits128Terms {
    static final int BYTES = 16;
    static final Type BINARY = new FixedStringType(BYTES);

    private Bits128Terms() {}

    /** Takes either boxed form. */
    static BigInteger number(Object value) {
        return value instanceof Bytes bytes ? new BigInteger(bytes.array()) : (BigInteger) value;
    }

    static Bytes binary(BigInteger number) {
        return new Bytes(NumberValues.inMemory(SimpleType.IPV6, number));
    }

    static Function<Object, Bytes> printer(Type type) {
        ValuePrinter printer = ValuePrinters.plain(type);
        return value -> printer.printBoxed(type, value);
    }

    /** For a Nullable type, text that is no value gives null. */
    static Function<Bytes, @Nullable Object> parser(Type type) {
        ValueParser parser = ValueParsers.forCast(type);
        return text -> parser.parseBoxed(type, text);
    }
}
