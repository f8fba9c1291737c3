package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.table.query.QueryContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table whose rows are entries of the store, by key. Each is kept as RowBinary, in Base64. */
final class KeeperMap {
    private static final String FORMAT = "RowBinary";

    private final Table table;
    private final EngineClause clause;
    private final QueryContext context;

    KeeperMap(Table table, QueryContext context) {
        this.table = table;
        this.clause = table.engine();
        this.context = context;
    }

    /** Refuses a definition that is not {@code KeeperMap('path'[, keys_limit]) PRIMARY KEY column}. */
    void check() {
        List<Expression> arguments = clause.arguments();
        if (arguments.isEmpty()
                || arguments.size() > 2
                || !(arguments.get(0) instanceof Literal path && path.value() instanceof Bytes)
                || (arguments.size() == 2
                        && !(arguments.get(1) instanceof Literal limit && limit.value() instanceof BigInteger))
                || clause.partitionBy() != null
                || clause.orderBy() != null
                || clause.sampleBy() != null
                || !clause.settings().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Write ENGINE = KeeperMap('/path'[, keys_limit]) PRIMARY KEY column");
        }
        encode(Block.ofRows(table.storedFields(), List.of()));
    }

    String keyColumn() {
        List<Expression> key = clause.primaryKeyElements();
        if (key.size() != 1
                || !(key.get(0) instanceof Identifier name)
                || !table.column(name.dotted()).isStored()) {
            throw new PenstockException(BAD_ARGUMENTS, "A KeeperMap needs a PRIMARY KEY of exactly one stored column");
        }
        return name.dotted();
    }

    Block rows() {
        Decoder decoder = Formats.input(FORMAT)
                .decoder(
                        InputField.of(table.storedFields()),
                        QuerySettings.defaults(),
                        new ValuesExpressions(context),
                        context.schemas());
        for (String row : context.snapshot().below(root()).values()) {
            byte[] bytes = Base64.getUrlDecoder().decode(row);
            decoder.decodeMessage(bytes, 0, bytes.length);
        }
        return decoder.takeBlock();
    }

    /** The entries for rows of the stored columns. Of those with one key, the last wins. */
    Map<StoreKey<String>, String> encode(Block block) {
        List<Field> fields = table.storedFields();
        int key = fields.stream().map(Field::name).toList().indexOf(keyColumn());
        Map<StoreKey<String>, String> entries = new LinkedHashMap<>();
        for (int row = 0; row < block.rowCount(); row++) {
            Block one = block.take(new int[] {row});
            entries.put(root().child(encode(fields.subList(key, key + 1), one.slice(key, 1))), encode(fields, one));
        }
        return entries;
    }

    private String encode(List<Field> fields, Block row) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Encoder encoder =
                    Formats.output(FORMAT).encoder(fields, QuerySettings.defaults(), bytes, context.schemas());
            encoder.write(row);
            encoder.finish(Duration.ZERO);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
    }

    void insert(Map<StoreKey<String>, String> entries, Transaction transaction) {
        entries.forEach((key, row) -> {
            if (context.settings().get(QuerySettings.STRICT_KEEPER_MAP)
                    && transaction.snapshot().get(key).isPresent()) {
                throw new PenstockException(
                        KEEPER_EXCEPTION,
                        table.name() + " already has one of the keys, and keeper_map_strict_mode is on");
            }
            transaction.put(key, row);
        });
        long limit = clause.arguments().size() < 2
                ? 0
                : ((BigInteger) requireNonNull(((Literal) clause.arguments().get(1)).value())).longValue();
        if (limit > 0 && transaction.snapshot().below(root()).size() > limit) {
            throw new PenstockException(LIMIT_EXCEEDED, table.name() + " takes at most " + limit + " keys");
        }
    }

    StoreKey<String> root() {
        return StoreKey.rows(table.placement().path());
    }
}
