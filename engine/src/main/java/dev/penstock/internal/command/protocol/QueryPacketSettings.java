package dev.penstock.internal.command.protocol;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** What the reader of a Query packet must know about the settings and the parameters in it. */
public final class QueryPacketSettings {
    /** How the revisions before {@link ProtocolRevision#SETTINGS_AS_TEXT} write a setting's value. */
    public enum Encoding {
        UNSIGNED,
        SIGNED,
        TEXT
    }

    private QueryPacketSettings() {}

    public static boolean isKnown(String name) {
        return QuerySettings.TABLE.knows(name);
    }

    public static Encoding encoding(String name) {
        ClickHouseSetting setting = ClickHouseSetting.OF_QUERIES.get(name);
        if (setting == null) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_SETTING,
                    "Setting %s is not one of ClickHouse's, so this client cannot send it. Use a SETTINGS clause"
                            .formatted(SqlQuoting.name(name)));
        }
        return switch (setting.type()) {
            case "Bool", "UInt64", "NonZeroUInt64", "MaxThreads", "Seconds", "Milliseconds" -> Encoding.UNSIGNED;
            case "Int64" -> Encoding.SIGNED;
            default -> Encoding.TEXT;
        };
    }

    /** The setting that holds a query parameter. The packet has the value as a string literal of SQL. */
    public static Map.Entry<String, String> parameter(String name, String literal) {
        if (!(Parser.expression(Bytes.of(literal), Map.of()) instanceof Expression.Literal parsed
                && parsed.value() instanceof Bytes value)) {
            throw new PenstockException(
                    ErrorCode.BAD_QUERY_PARAMETER,
                    "Query parameter " + SqlQuoting.name(name) + " must be sent as a string in quotes");
        }
        return Map.entry(QuerySettings.PARAMETER_PREFIX + name, new String(value.array(), StandardCharsets.UTF_8));
    }
}
