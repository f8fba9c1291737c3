package dev.penstock.internal.format.binary;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.error.DataException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads and writes single values, boxed as {@link Column} describes. One thread at a time may use it. */
public record ValueCodec(Function<BinaryInput, Object> reader, BiConsumer<Object, BinaryOutput> writer) {
    public Object read(BinaryInput input) {
        return reader.apply(input);
    }

    public void write(@Nullable Object value, BinaryOutput output) {
        writer.accept(requireNonNull(value), output);
    }

    /** Changes each value after it is read, and before it is written. */
    public ValueCodec mapped(UnaryOperator<Object> afterReading, UnaryOperator<Object> beforeWriting) {
        return new ValueCodec(
                reader.andThen(afterReading), (value, output) -> write(beforeWriting.apply(value), output));
    }

    /** The error for bytes that no state of ClickHouse's has. */
    public static DataException damaged(String fault) {
        return new DataException(
                INCORRECT_DATA, "An aggregate state " + fault + ". Check that it was written for this type");
    }

    /** Returns a number that the data declares, if it is from 0 to the limit. */
    public static int atMost(long number, int limit) {
        if (number < 0 || number > limit) {
            throw damaged("has %s where at most %d is possible".formatted(Long.toUnsignedString(number), limit));
        }
        return (int) number;
    }

    public static boolean readFlag(BinaryInput input) {
        int flag = input.unsignedByte();
        if (flag > 1) {
            throw new DataException(
                    INCORRECT_DATA,
                    "A flag is " + flag + ", and not 0 or 1. Check that the data was written for this type");
        }
        return flag == 1;
    }
}
