package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.format.protobuf.FieldType.Message;
import java.util.Optional;
import java.util.regex.Pattern;

/** Google's messages that stand for one value. */
final class WellKnown {
    static final int SECONDS_TAG = 1 << WireType.BITS;
    static final int NANOSECONDS_TAG = 2 << WireType.BITS;

    private static final Pattern WRAPPER =
            Pattern.compile("google\\.protobuf\\.(U?Int(32|64)|Float|Double|Bool|String|Bytes)Value");

    private WellKnown() {}

    static boolean isTimestamp(FieldType type) {
        return type instanceof Message message && message.name().equals("google.protobuf.Timestamp");
    }

    /** The one field of a wrapper. */
    static Optional<ProtoField> wrapped(FieldType type) {
        return type instanceof Message message
                        && WRAPPER.matcher(message.name()).matches()
                ? message.fields().stream()
                        .filter(field -> field.type() instanceof Scalar)
                        .findFirst()
                : Optional.empty();
    }
}
