package dev.penstock.internal.base.setting;

/**
 * How the JVM's heap is shared out. Each share is a fraction of the largest heap, and some have a cap in MiB, beyond
 * which more memory gains nothing. The fractions are small because rows are copied a few times on their way, and
 * because most shares are taken once by each thread that does the work. DuckDB's memory lies outside the heap, and is
 * limited by {@code query_memory_mb}.
 */
public enum MemoryBudget {
    /** The open blocks of all Kafka consumers together. */
    OPEN_BLOCKS(16),

    /** One consumer's fetch. In a backlog each consumer holds one or two. */
    FETCH(128, 16),

    /** The same, on a node that has many Kafka tables. */
    FETCH_AMONG_MANY(2048, 16),

    /** The dead letters that a replay reads at once. */
    REPLAYED_DEAD_LETTERS(64, 32),

    /** The rows that a materialized view hands on at once. A view may give far more than it is given. */
    VIEW_OUTPUT(64, 96),

    /** The blocks that workers read ahead or write, for all statements, consumers and merges together. */
    WORKERS_BLOCKS(16),
    /** The encoded messages that a write keeps for Kafka. Beyond this, they are encoded again when they are sent. */
    OUTGOING_MESSAGES(64, 32),

    /** The sorted rows that are handed to a part's writer at once. */
    PART_SLICE(128, 4),

    /** The compressed row group that a Parquet writer holds until it is whole. */
    ROW_GROUP(64),

    /** The distinct hashes that one skip index collects before it makes a Bloom filter of them. */
    INDEX_HASHES(256, 8),
    /** The cache of what the parts' footers say about their row groups. */
    PART_FOOTERS(32),
    /** The cache of the rows that repeated filters have found nothing in. */
    QUERY_CONDITIONS(128, 64),
    /** The pages that a merge holds of all its open inputs. */
    MERGE_PAGES(16),

    /** All the merges that run at once. Two may run however small it is. */
    MERGES(4),
    /** The rows that a merge usually sorts at once. */
    MERGE_RANGE(128, 12),

    /** The most that a merge may read at once, when many rows have the same key. */
    MERGE_RANGE_LIMIT(8),

    /** The columns that Java computes for a query before DuckDB runs it. */
    PRECOMPUTED_COLUMNS(16, 256),

    /** The sketches of all GROUP BYs that run on one DuckDB. Rows beyond this are held by DuckDB until their group ends. */
    AGGREGATE_STATES(8),
    /** The rows that are copied out of a query's result at once. */
    RESULT_SLICE(128, 8),

    /** The entries of one system log that wait to be written. As many again may be on their way to the disk. */
    SYSTEM_LOG(128, 16),
    /** The tables that a client sends with one statement. */
    EXTERNAL_TABLES(16),
    /** The start of a file, from which its columns are inferred. */
    FILE_SAMPLE(64, 256),

    /** The answer of a dictionary's HTTP source, which is held whole until it is decoded. */
    DICTIONARY_DOWNLOAD(16, 1024),
    /** The columns and the index of one dictionary. */
    DICTIONARY(4);

    private final long bytes;

    MemoryBudget(int heapDivisor) {
        this(heapDivisor, Integer.MAX_VALUE);
    }

    MemoryBudget(int heapDivisor, long capMebibytes) {
        this.bytes = Math.min(capMebibytes << 20, Runtime.getRuntime().maxMemory() / heapDivisor);
    }

    public long bytes() {
        return bytes;
    }
}
