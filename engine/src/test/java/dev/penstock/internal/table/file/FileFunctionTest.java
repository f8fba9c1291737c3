package dev.penstock.internal.table.file;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.PenstockException;
import dev.penstock.internal.testing.TestEngine;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.User;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class FileFunctionTest {

    private static Path root;
    private static Path files;
    private static TestEngine engine;

    @BeforeAll
    static void start(@TempDir Path directory) {
        root = directory;
        files = directory.resolve("data/user_files");
        engine = new TestEngine(directory.resolve("data"));
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    @AfterEach
    void noTemporaryFileStays() throws IOException {
        assertThat(root.resolve("data/spill-parquet")).isEmptyDirectory();
        try (Stream<Path> all = Files.walk(files)) {
            assertThat(all).noneMatch(path -> path.getFileName().toString().startsWith(".penstock"));
        }
    }

    private static void write(String name, String text) throws IOException {
        Files.createDirectories(files.resolve(name).getParent());
        Files.writeString(files.resolve(name), text);
    }

    private static String columns(String function) {
        return engine.run("DESCRIBE " + function + " SETTINGS print_pretty_type_names = 0")
                .lines()
                .map(line -> line.strip().replace('\t', ' ').replace("\\", ""))
                .collect(Collectors.joining(", "));
    }

    private static void assertFails(String statement, ErrorCode code, String... words) {
        assertThatThrownBy(() -> engine.run(statement))
                .as(statement)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        e -> assertThat(e.errorCode()).as(e.getMessage()).isEqualTo(code))
                .message()
                .satisfies(text -> assertThat(words).allMatch(text::contains, text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "csv",
                "TSV",
                "json",
                "jsonl",
                "native",
                "avro",
                "arrow",
                "arrows",
                "parquet",
                "parquet.gz",
                "CSV.GZ",
                "csv.zst",
                "csv.lz4",
                "csv.bz2",
                "csv.xz",
                "csv.deflate",
                "RowBinaryWithNamesAndTypes",
                "JSONCompact"
            })
    void theNameTellsHowToWriteAndRead(String extension) {
        String function = "file('round/trip." + extension + "')";
        String rows = "SELECT toInt64(number) AS n, concat('a \"', toString(n), '\",\\n') AS s FROM numbers(3000)";

        engine.run("INSERT INTO FUNCTION " + function + " " + rows);

        assertThat(engine.run("SELECT * FROM " + function)).isEqualTo(engine.run(rows));
    }

    @Test
    void formatsThatDeclareTypesKeepThem() {
        String rows = """
                SELECT 1::UInt8 AS a, 2::Nullable(Int64) AS b, 1.5::Decimal(9, 2) AS d, toDate32('2024-05-01') AS day,
                toDateTime64('2024-05-01 10:00:00.5', 6, 'UTC') AS t, [1, 2] AS list, map('k', 1.5) AS m,
                (1, 'x')::Tuple(p Int8, q String) AS pair, true AS flag""";
        for (String extension : List.of("parquet", "arrow", "native")) {
            engine.run("INSERT INTO FUNCTION file('typed." + extension + "') " + rows);
            assertThat(engine.run("SELECT * FROM file('typed." + extension + "')"))
                    .isEqualTo(engine.run(rows));
            assertThat(engine.run("DESCRIBE file('typed." + extension
                            + "') SETTINGS schema_inference_make_columns_nullable = 0"))
                    .isEqualTo(engine.run("DESCRIBE (" + rows.replace("Nullable(Int64)", "Int64") + ")"));
        }
    }

    @Test
    void theContentTellsTheFormatAndTheColumns() throws IOException {
        write("plain/table", "id,day\n1,2024-05-01\n");
        write("plain/objects.txt", "[{\"id\": 1, \"tags\": [\"a\"]},\n {\"id\": 2.5}]");
        write("plain/words.txt", "only words");
        engine.run("INSERT INTO FUNCTION file('plain/columnar', Parquet) SELECT 7 AS id");

        assertThat(columns("file('plain/table')")).isEqualTo("id Nullable(Int64), day Nullable(Date)");
        assertThat(columns("file('plain/objects.txt')"))
                .isEqualTo("id Nullable(Float64), tags Array(Nullable(String))");
        assertThat(engine.run("SELECT id FROM file('plain/columnar')")).isEqualTo("7");
        assertFails(
                "DESCRIBE file('plain/words.txt')", ErrorCode.CANNOT_DETECT_FORMAT, "plain/words.txt", "LineAsString");
        assertThat(engine.run(
                        "CREATE TABLE copied ORDER BY id AS SELECT * FROM file('plain/table') SETTINGS schema_inference_make_columns_nullable = 0",
                        "SELECT *, toTypeName(id) FROM copied"))
                .isEqualTo("1\t2024-05-01\tInt64");
    }

    @Test
    void aSampleMayEndInTheMiddleOfARow() {
        String rows = "SELECT number AS n, repeat('\\n,', 50) AS s FROM numbers(2000)";
        engine.run(
                "INSERT INTO FUNCTION file('cut.csv', CSVWithNames) " + rows,
                "INSERT INTO FUNCTION file('cut.txt', JSONEachRow) " + rows
                        + " SETTINGS output_format_json_array_of_rows = 1");

        for (String name : List.of("cut.csv", "cut.txt")) {
            assertThat(engine.run("SELECT sum(n) FROM file('" + name
                            + "') SETTINGS input_format_max_rows_to_read_for_schema_inference = 1"))
                    .isEqualTo("1999000");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id;name\r\n1;a\r\n2;b\r\n",
                "\uFEFFid,name\n\n1,a\n,\n2,b",
                "Sales of May,\n\nid,name\n1,a\n2,b\n",
                "Sales of May\nid\tname\n1\ta\n2\tb\n",
                "sep=|\nid|name\n1|a\n2|b\n",
                ",id,name\n0,1,a\n1,2,b\n"
            })
    void aFileAsPeopleSaveItReadsAsACleanOne(String text) throws IOException {
        for (Charset charset : List.of(UTF_8, UTF_16)) {
            Files.writeString(
                    files.resolve("SAVED.CSV"), charset.equals(UTF_8) ? text : text.replace("\uFEFF", ""), charset);

            assertThat(engine.run("SELECT * FROM file('SAVED.CSV') FORMAT TSVWithNamesAndTypes"))
                    .isEqualTo("id\tname\nNullable(Int64)\tNullable(String)\n1\ta\n2\tb");
        }
    }

    @Test
    void anErrorNamesTheFileAndTheCause() throws IOException {
        write("bad/ragged.csv", "id,name\n1,a\n2\n3,c\n");
        write("bad/units.csv", "id,name,price\n,,$\n1,a\0,2.5\n");
        write("bad/book.csv", "PK\3\4");
        write("bad/text.parquet", "id,name\n1,a\n");
        write("bad/plain.csv.gz", "1,a\n");
        write("bad/empty.csv", "");
        engine.run("INSERT INTO FUNCTION file('bad/short.csv.zst') SELECT * FROM numbers(1000)");
        Path cut = files.resolve("bad/short.csv.zst");
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), (int) Files.size(cut) - 1));

        assertThatThrownBy(() -> engine.run("SELECT * FROM file('bad/ragged.csv')"))
                .hasMessageStartingWith("File bad/ragged.csv: Row 2");
        assertFails(
                "SELECT * FROM file('bad/book.csv')", ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE, "book.csv", "workbook");
        assertThatThrownBy(() -> engine.run("SELECT * FROM file('bad/units.csv')"))
                .hasMessageContaining("units or more of the header");
        assertFails("SELECT * FROM file('bad/text.parquet')", ErrorCode.INCORRECT_DATA, "text.parquet", "footer");
        assertFails("SELECT * FROM file('bad/plain.csv.gz')", ErrorCode.CANNOT_DECOMPRESS, "plain.csv.gz");
        assertFails(
                "SELECT * FROM file('bad/short.csv.zst', CSV, 'n UInt64')",
                ErrorCode.CANNOT_DECOMPRESS,
                "short.csv.zst");
        assertFails("SELECT * FROM file('bad/empty.csv')", ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE, "empty");
        assertFails("SELECT * FROM file('bad/none.csv')", ErrorCode.FILE_DOESNT_EXIST, "none.csv");
        assertFails("SELECT * FROM file('bad/none*.csv')", ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE, "No file matches");
        assertFails("SELECT * FROM file('a.zip')", ErrorCode.NOT_IMPLEMENTED, "archive");
        assertFails("SELECT * FROM file()", ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "'path'");
        assertThat(engine.run("SELECT count() FROM file('bad/{empty,none}*', CSV, 'n UInt8')"))
                .isEqualTo("0");
    }

    @Test
    void globsFindFilesAndPathsGiveColumns() throws IOException {
        write("hive/y=2024/c=x/a.csv", "1\n");
        write("hive/y=2025/c=y/b.csv", "22\n");
        write("hive/y=2026/c=y/broken.csv", "x\n");

        assertThat(columns("file('hive/**')")).isEqualTo("c1 Nullable(Int64), c LowCardinality(String), y Int64");
        assertThat(engine.run("SELECT *, _file, _size, _time > 0 FROM file('hive/**/*.csv') WHERE y < 2026"))
                .isEqualTo("1\tx\t2024\ta.csv\t2\t1\n22\ty\t2025\tb.csv\t3\t1");
        assertThat(engine.run("SELECT *, c FROM file('hive/*/*/*', CSV, 'y String, n UInt8') WHERE _file = 'b.csv'"))
                .isEqualTo("2025\t22\ty");
        assertThat(engine.run("SELECT _path FROM file('hive/y={2020..2024}/c=x')"))
                .isEqualTo(files.resolve("hive/y=2024/c=x/a.csv").toString());
    }

    @Test
    void anInsertReadsAFileByItsTablesColumns() throws IOException {
        write("named.jsonl", "{\"s\": \"a\", \"n\": \"1\"}\n{\"n\": 2}\n");

        assertThat(engine.run(
                        "CREATE TABLE named (n UInt8, s String DEFAULT toString(twice), twice UInt8 MATERIALIZED 2 * n) ENGINE = Memory",
                        "INSERT INTO named SELECT * FROM file('named.jsonl') WHERE _file != ''",
                        "SELECT * FROM named"))
                .isEqualTo("1\ta\n2\t4");
        assertThat(engine.run("SELECT s FROM file('named.jsonl', auto, 'n UInt8, s String DEFAULT \\'none\\'')"))
                .isEqualTo("a\nnone");
    }

    @Test
    void anExistingFileIsExtendedReplacedOrKept() throws IOException {
        write("kept.csv", "n\n1");
        engine.run("INSERT INTO FUNCTION file('kept.csv', CSVWithNames) VALUES (2)");
        assertThat(files.resolve("kept.csv")).hasContent("n\n1\n2\n");

        String insert = "INSERT INTO FUNCTION file('kept/a.x.avro') SELECT ";
        engine.run(insert + "1 AS n");
        assertFails(insert + "2 AS n", ErrorCode.CANNOT_APPEND_TO_FILE, "engine_file_truncate_on_insert");
        engine.run(
                insert + "3 AS n SETTINGS engine_file_truncate_on_insert = 1",
                insert + "4 AS n SETTINGS engine_file_allow_create_multiple_files = 1");
        assertThat(engine.run("SELECT _file, n FROM file('kept')")).isEqualTo("a.1.x.avro\t4\na.x.avro\t3");
    }

    @Test
    void concurrentInsertsLoseNoRow() {
        IntStream.range(0, 8)
                .parallel()
                .forEach(n -> engine.run("INSERT INTO FUNCTION file('shared.tsv.gz') SELECT " + n));

        assertThat(engine.run("SELECT count(), sum(c1) FROM file('shared.tsv.gz')"))
                .isEqualTo("8\t28");
    }

    @Test
    void partitionsGetTheirOwnFiles() {
        String insert =
                "INSERT INTO FUNCTION file('parts/{_partition_id}/rows.csv.gz', CSV, 'n UInt8, m UInt8 DEFAULT n + 1') PARTITION BY ";
        engine.run(insert + "m % 2 (n) VALUES (1), (2), (3)");

        assertThat(engine.run("SELECT splitByChar('/', _path)[-2], * FROM file('parts/*/*')"))
                .isEqualTo("0\t1\t2\n0\t3\t4\n1\t2\t3");
        assertFails(insert + "'../x' (n) VALUES (1)", ErrorCode.CANNOT_PARSE_TEXT, "PARTITION BY");
        assertFails(
                "INSERT INTO FUNCTION file('a.csv') PARTITION BY 1 SELECT 1",
                ErrorCode.BAD_ARGUMENTS,
                "{_partition_id}");
        assertFails("INSERT INTO FUNCTION file('a*.csv') SELECT 1", ErrorCode.DATABASE_ACCESS_DENIED, "globs");
        assertFails(
                "INSERT INTO FUNCTION file('many/{_partition_id}.csv') PARTITION BY number SELECT * FROM numbers(1001)",
                ErrorCode.TOO_MANY_PARTS,
                "1000 files");
        assertThat(files.resolve("many")).doesNotExist();
    }

    @Test
    void aFailedInsertLeavesAllAsItWas() throws IOException {
        write("whole.csv", "1\n");

        for (String name : List.of("whole.csv", "absent.csv")) {
            assertFails(
                    "INSERT INTO FUNCTION file('" + name + "') SELECT throwIf(number = 600000) FROM numbers(700000)",
                    ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO);
        }

        assertThat(files.resolve("whole.csv")).hasContent("1\n");
        assertThat(files.resolve("absent.csv")).doesNotExist();
    }

    @Test
    void noPathAndNoLinkLeadsOutside() throws IOException {
        Path outside =
                Files.writeString(Files.createDirectory(root.resolve("outside")).resolve("a.csv"), "1\n");
        write("links/own.csv", "2\n");
        Files.createSymbolicLink(files.resolve("links/file.tsv"), outside);
        Files.createSymbolicLink(files.resolve("links/broken.tsv"), root.resolve("outside/new.csv"));
        Files.createSymbolicLink(files.resolve("links/up"), outside.getParent());
        Files.createSymbolicLink(files.resolve("links/loop"), files.resolve("links"));

        for (String name : List.of(
                outside.toString(),
                "../../outside/a.csv",
                "links/file.tsv",
                "links/broken.tsv",
                "links/up/a.csv",
                "links/up/x/new.csv")) {
            assertFails("SELECT * FROM file('" + name + "')", ErrorCode.PATH_ACCESS_DENIED);
            assertFails("INSERT INTO FUNCTION file('" + name + "') SELECT 3", ErrorCode.PATH_ACCESS_DENIED);
        }
        for (String glob : List.of("{..,x}/*", "links/up/*", "links/f*", "*/../../*")) {
            assertFails("SELECT * FROM file('" + glob + "', LineAsString)", ErrorCode.PATH_ACCESS_DENIED);
        }
        assertThat(engine.run("SELECT * FROM file('links/**.csv')")).isEqualTo("2");
        assertThat(outside.getParent().toFile().list()).containsExactly("a.csv");
        assertThat(outside).hasContent("1\n");
    }

    @Test
    void onlyAStatementOfAUserWhoMayWriteCallsOut() {
        assertFails("CREATE VIEW v AS SELECT * FROM file('a.csv')", ErrorCode.QUERY_NOT_ALLOWED);
        assertFails("CREATE VIEW v AS SELECT * FROM url({address:String})", ErrorCode.QUERY_NOT_ALLOWED);
        assertThatThrownBy(() -> engine.runAs(new User("reader", true), "SELECT * FROM file('a.csv')"))
                .hasMessageContaining("read-only");
    }
}
