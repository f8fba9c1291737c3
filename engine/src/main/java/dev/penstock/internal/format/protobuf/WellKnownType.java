package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.format.protobuf.ProtoFieldType.Message;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The Protobuf message types of Google and Confluent that stand for one value, such as Timestamp and Decimal. */
enum WellKnownType {
    TIMESTAMP("google.protobuf.Timestamp"),
    DURATION("google.protobuf.Duration"),
    DATE("google.type.Date"),
    TIME_OF_DAY("google.type.TimeOfDay"),
    DATE_TIME("google.type.DateTime"),
    MONEY("google.type.Money"),
    CONFLUENT_DECIMAL("confluent.type.Decimal");

    static final int SECONDS_TAG = 1 << WireType.BITS;
    static final int NANOSECONDS_TAG = 2 << WireType.BITS;

    /** Google's Decimal wraps the number's text. */
    private static final Pattern WRAPPER =
            Pattern.compile("google\\.(protobuf\\.(U?Int(32|64)|Float|Double|Bool|String|Bytes)Value|type\\.Decimal)");

    private final String fullName;

    WellKnownType(String fullName) {
        this.fullName = fullName;
    }

    static Optional<WellKnownType> of(ProtoFieldType type) {
        return Arrays.stream(values())
                .filter(known ->
                        type instanceof Message message && message.name().equals(known.fullName))
                .findFirst();
    }

    /** The one field of a wrapper. */
    static Optional<ProtoField> wrapped(ProtoFieldType type) {
        return type instanceof Message message
                        && WRAPPER.matcher(message.name()).matches()
                ? message.fields().stream()
                        .filter(field -> field.type() instanceof ProtoScalar)
                        .findFirst()
                : Optional.empty();
    }
}
