package dev.penstock.internal.function.network;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.function.cast.NumberValues;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.text.ValuePrinter;
import dev.penstock.internal.text.ValuePrinters;
import dev.penstock.internal.type.FixedStringType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.math.BigInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts an IPv6 address or a UUID between a 128-bit number, a FixedString(16) in network order, and text. */
final class Wide {
    static final int BYTES = 16;
    static final Type BINARY = new FixedStringType(BYTES);

    private Wide() {}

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
