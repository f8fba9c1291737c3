package dev.penstock.server.client;

import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tab completion in the shell: SQL keywords, and the server's databases, tables, columns and functions. */
final class NameCompleter implements Completer {
    private static final Logger LOG = LoggerFactory.getLogger(NameCompleter.class);
    private static final int MAXIMUM_NAMES = 200_000;
    private static final List<String> KEYWORDS = List.of("""
            ADD AFTER ALIAS ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF ATTACH BACKUP BETWEEN BY CASE CAST CLUSTER CODEC \
            COLLECTION COLUMN COLUMNS COMMENT CREATE CROSS DATABASE DATABASES DEFAULT DELETE DESC DESCRIBE DETACH \
            DICTIONARY DISTINCT DROP ELSE END ENGINE EXCEPT EXCHANGE EXISTS EXPLAIN FINAL FORMAT FROM FULL GROUP HAVING \
            IF ILIKE IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN KAFKA KEY KILL LEFT LIKE LIMIT MATERIALIZED MERGES \
            MODIFY NAMED NOT NULL OFFSET ON OPTIMIZE OR ORDER OUTER OVER PARTITION PREWHERE PRIMARY QUALIFY QUERY \
            RENAME REPLACE REPLICA RESTORE RIGHT SEEK SELECT SEMI SET SETTINGS SHOW SKIP START STOP SYNC SYSTEM TABLE \
            TABLES THEN TO TOTALS TRUNCATE TTL UNION UPDATE USE USING VALUES VIEW WHEN WHERE WINDOW WITH\
            """.split(" ", -1));
    private static final Pattern BEFORE_A_TABLE = Pattern.compile("(?i)\\b(FROM|INTO|JOIN|TABLE|USE)\\s+(\\w+\\.)?\\z");
    private static final String TABLES = "SELECT name FROM system.databases UNION ALL SELECT name FROM system.tables";
    private static final String OTHERS = "SELECT name FROM system.functions UNION ALL SELECT name FROM system.columns";

    private final ServerConnection connection;

    /** The cached names, by the query that lists them. */
    private final Map<String, List<String>> known = new HashMap<>();

    NameCompleter(ServerConnection connection) {
        this.connection = connection;
    }

    /** Drops the cached names, since a statement may have changed them. The next Tab fetches them again. */
    void clearCache() {
        known.clear();
    }

    /** Keywords follow the case of what has been typed. In names, case counts. */
    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        String start = line.word();
        boolean lowerCase = start.equals(start.toLowerCase(Locale.ROOT));
        boolean wantsTable = BEFORE_A_TABLE
                .matcher(line.line().substring(0, line.cursor() - start.length()))
                .find();
        Stream<String> keywords = KEYWORDS.stream()
                .map(keyword -> lowerCase ? keyword.toLowerCase(Locale.ROOT) : keyword)
                .filter(keyword -> !wantsTable && keyword.startsWith(start));
        Stream<String> names = (wantsTable ? Stream.of(TABLES) : Stream.of(TABLES, OTHERS))
                .flatMap(query -> listed(query).stream())
                .filter(name -> name.startsWith(start))
                .map(SqlQuoting::name);
        Stream.concat(keywords, names)
                .distinct()
                .forEach(word -> candidates.add(new Candidate(word, word, null, null, null, null, false)));
    }

    private List<String> listed(String query) {
        if (!known.containsKey(query)) {
            try {
                known.put(
                        query,
                        connection.queryLines(
                                "SELECT DISTINCT name FROM (%s) WHERE NOT match(name, '[[:cntrl:]]') LIMIT %s"
                                        .formatted(query, MAXIMUM_NAMES)));
            } catch (IOException e) {
                LOG.debug("Cannot fetch the names, so only keywords are completed", e);
            }
        }
        return known.getOrDefault(query, List.of());
    }
}
