package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.PROTOBUF_BAD_CAST;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.text.ValueParser;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ValueRange;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Makes the readers of the {@link WellKnownType} messages that are one decimal, date or time. Each takes all of its input
 * for the fields of one message.
 */
final class MessageValueReaders {
    private static final int NANOSECOND_DIGITS = 9;
    private static final ValueRange YEARS = ValueRange.of(1, 9999);
    private static final int SECONDS_OF_A_DAY = 86_400;

    /** Bounds the work for a decimal, and its text, which a large scale makes long at the cost of a few bytes. */
    private static final int LARGEST_DECIMAL = 1000;

    private final ColumnSlot slot;
    private final Type type;
    private final ValueParser parser;
    private final NumberAppender numbers;
    private final SmallProtoMessage fields = new SmallProtoMessage();

    MessageValueReaders(RowSlots destination, ColumnSlot slot) {
        this.slot = slot;
        type = slot.type();
        parser = destination.parser(slot);
        numbers = destination.numbers(slot);
    }

    /** Empty if the slot cannot hold such a value. */
    Optional<BinaryReader> reader(WellKnownType message) {
        return switch (message) {
            case TIMESTAMP -> type.isDateTime() ? Optional.of(timestamp()) : Optional.empty();
            case DURATION -> decimals().map(sink -> wholeAndNanos(1, sink));
            case MONEY -> decimals().map(sink -> wholeAndNanos(2, sink));
            case CONFLUENT_DECIMAL -> decimals().map(this::decimal);
            case DATE -> dates().map(this::date);
            case TIME_OF_DAY -> timeOfDay();
            case DATE_TIME -> type instanceof ZonedType time ? Optional.of(dateTime(time)) : Optional.empty();
        };
    }

    private BinaryReader timestamp() {
        return input -> {
            long seconds = 0;
            long nanoseconds = 0;
            while (input.remaining() > 0) {
                int tag = WireType.readTag(input);
                switch (tag) {
                    case WellKnownType.SECONDS_TAG -> seconds = input.varint();
                    case WellKnownType.NANOSECONDS_TAG -> nanoseconds = ProtoScalar.INT32.read(input);
                    default -> throw WireType.unexpected(tag);
                }
            }
            numbers.addTime(seconds, nanoseconds);
        };
    }

    /** The field after the whole part holds billionths, with the same sign. */
    private BinaryReader wholeAndNanos(int wholeField, Consumer<BigDecimal> sink) {
        return input -> {
            fields.read(input);
            BigDecimal value = BigDecimal.valueOf(fields.int64(wholeField))
                    .add(BigDecimal.valueOf(fields.int32(wholeField + 1), NANOSECOND_DIGITS));
            sink.accept(type.isText() ? value.stripTrailingZeros() : value);
        };
    }

    /** The fields are value, precision and scale. The precision only describes the value. */
    private BinaryReader decimal(Consumer<BigDecimal> sink) {
        return input -> {
            fields.read(input);
            BinaryInput digits = fields.bytes(1);
            int length = digits.remaining();
            int scale = fields.int32(3);
            if (length > LARGEST_DECIMAL || Math.abs((long) scale) > LARGEST_DECIMAL) {
                throw new DataException(
                        DECIMAL_OVERFLOW,
                        "A decimal has %d bytes and the scale %d, where the limit of each is %d"
                                .formatted(length, scale, LARGEST_DECIMAL));
            }
            if (length > Long.BYTES) {
                sink.accept(new BigDecimal(new BigInteger(digits.bytes(), digits.position(), length), scale));
                return;
            }
            long unscaled = digits.signedBigEndian(length);
            if (type.isDecimal()) {
                numbers.addScaled(unscaled, scale);
            } else {
                sink.accept(BigDecimal.valueOf(unscaled, scale));
            }
        };
    }

    /** The fields are year, month and day. Producers send a date with none of them for one that is not set. */
    private BinaryReader date(Consumer<LocalDate> sink) {
        BinaryReader unset = ProtoValueReaders.nullOrDefault(slot);
        return input -> {
            fields.read(input);
            if (fields.int32(1) == 0 && fields.int32(2) == 0 && fields.int32(3) == 0) {
                unset.read(input);
            } else {
                sink.accept(localDate());
            }
        };
    }

    private LocalDate localDate() {
        int year = fields.int32(1);
        try {
            return LocalDate.of(YEARS.checkValidIntValue(year, ChronoField.YEAR), fields.int32(2), fields.int32(3));
        } catch (DateTimeException e) {
            throw invalid(
                    "Year %d, month %d and day %d are no whole date".formatted(year, fields.int32(2), fields.int32(3)));
        }
    }

    /** The fields are hours, minutes, seconds and nanos. A DateTime gets that time of 1970-01-01 in its own zone. */
    private Optional<BinaryReader> timeOfDay() {
        if (type instanceof ZonedType time) {
            return Optional.of(input -> {
                fields.read(input);
                addTime(LocalDate.EPOCH, 1, time.zone());
            });
        }
        if (type.isText()) {
            return Optional.of(input -> {
                fields.read(input);
                addText(timeText(secondOfDay(1), fields.int32(4)));
            });
        }
        return decimals().map(sink -> input -> {
            fields.read(input);
            sink.accept(BigDecimal.valueOf(secondOfDay(1)).add(BigDecimal.valueOf(fields.int32(4), NANOSECOND_DIGITS)));
        });
    }

    /** A fraction has 3, 6 or 9 digits. */
    private static String timeText(int secondOfDay, int nanos) {
        String whole = secondOfDay >= SECONDS_OF_A_DAY
                ? "24:00:00"
                : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(secondOfDay));
        int digits = nanos % 1_000_000 == 0 ? 3 : nanos % 1000 == 0 ? 6 : NANOSECOND_DIGITS;
        return nanos == 0
                ? whole
                : whole + "." + String.valueOf(1_000_000_000 + nanos).substring(1, 1 + digits);
    }

    /** The fields are those of a date and of a time of day, and then utc_offset or time_zone, or neither. */
    private BinaryReader dateTime(ZonedType time) {
        SmallProtoMessage inner = new SmallProtoMessage();
        return input -> {
            fields.read(input);
            ZoneId zone = time.zone();
            try {
                if (fields.has(8)) {
                    inner.read(fields.bytes(8));
                    zone = ZoneOffset.ofTotalSeconds(Ints.saturatedCast(inner.int64(1)));
                } else if (fields.has(9)) {
                    inner.read(fields.bytes(9));
                    BinaryInput id = inner.bytes(1);
                    zone = ZoneId.of(id.text(id.remaining()));
                }
            } catch (DateTimeException e) {
                throw invalid("The time has an unknown zone or an impossible offset");
            }
            addTime(localDate(), 4, zone);
        };
    }

    private void addTime(LocalDate date, int hoursField, ZoneId zone) {
        long local = date.toEpochDay() * SECONDS_OF_A_DAY + secondOfDay(hoursField);
        Instant instant = LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC)
                .atZone(zone)
                .toInstant();
        numbers.addTime(instant.getEpochSecond(), fields.int32(hoursField + 3));
    }

    /** Google allows a leap second, and 24:00:00 for the end of a day. */
    private int secondOfDay(int hoursField) {
        int hours = fields.int32(hoursField);
        int minutes = fields.int32(hoursField + 1);
        int seconds = fields.int32(hoursField + 2);
        int nanos = fields.int32(hoursField + 3);
        if (hours == 24 && (minutes | seconds | nanos) == 0) {
            return SECONDS_OF_A_DAY;
        }
        try {
            return LocalTime.of(hours, minutes, seconds == 60 ? 59 : seconds, nanos)
                            .toSecondOfDay()
                    + (seconds == 60 ? 1 : 0);
        } catch (DateTimeException e) {
            throw invalid("%d h, %d min, %d s and %d ns are no time of day".formatted(hours, minutes, seconds, nanos));
        }
    }

    private Optional<Consumer<BigDecimal>> decimals() {
        if (type.isText()) {
            return Optional.of(value -> addText(value.toPlainString()));
        }
        return switch (type.kind()) {
            case DECIMAL, WIDE_DECIMAL -> Optional.of(numbers::addScaled);
            case INTEGER, WIDE_INTEGER -> Optional.of(numbers::addWhole);
            case FLOAT -> Optional.of(value -> addText(value.toString()));
            default -> Optional.empty();
        };
    }

    /** An integer counts days, and a DateTime gets the start of the day in its own zone. */
    private Optional<Consumer<LocalDate>> dates() {
        if (type.isText()) {
            return Optional.of(date -> addText(date.toString()));
        }
        if (!type.isDate() && !type.isDateTime() && type.kind() != TypeKind.INTEGER) {
            return Optional.empty();
        }
        return Optional.of(
                type instanceof ZonedType time
                        ? date -> numbers.addTime(date.atStartOfDay(time.zone()).toEpochSecond(), 0)
                        : date -> numbers.add(date.toEpochDay()));
    }

    private void addText(String text) {
        parser.parse(text.getBytes(UTF_8), slot.values());
    }

    private static DataException invalid(String complaint) {
        return new DataException(PROTOBUF_BAD_CAST, complaint + ". To keep such values, read the field into a Tuple");
    }
}
