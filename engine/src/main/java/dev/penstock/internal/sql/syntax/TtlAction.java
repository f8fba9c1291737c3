package dev.penstock.internal.sql.syntax;

import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.s3.StoragePolicy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a rule of a TTL clause does with expired rows. */
public sealed interface TtlAction {
    default boolean changesRows() {
        return this instanceof Delete || this instanceof RollUp;
    }

    record Delete(@Nullable Expression where) implements TtlAction {}

    /** {@code GROUP BY keys SET column = aggregate, ...}: the expired rows of each group become one row. */
    record RollUp(List<Expression> keys, Map<String, Expression> values) implements TtlAction {}

    /** It has no effect, since all parts are compressed alike. */
    record Recompress(List<Expression> codecs) implements TtlAction {}

    /** {@code TO DISK} or {@code TO VOLUME}, which takes a part there once all its rows have expired. A lenient move has IF EXISTS. */
    record Move(Destination destination, String name, boolean lenient) implements TtlAction {
        /** The disks on which a part has arrived. There are none if the policy lacks the destination. */
        public List<String> disksIn(StoragePolicy policy) {
            return destination == Destination.VOLUME
                    ? policy.volume(name).map(StoragePolicy.Volume::disks).orElse(List.of())
                    : policy.disks().stream().filter(name::equals).toList();
        }

        /** As in "disk 'cold'". */
        public String target() {
            return destination.name().toLowerCase(Locale.ROOT) + " " + SqlQuoting.string(name);
        }
    }

    enum Destination {
        DISK,
        VOLUME
    }
}
