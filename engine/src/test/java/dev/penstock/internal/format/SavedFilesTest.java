package dev.penstock.internal.format;

import static dev.penstock.internal.format.Samples.DEFAULTS;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.parse.Parser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Text as people and spreadsheets save it, read both as a file and as a message. In the tables, ~ is a line feed, ^ a
 * carriage return and > a tab.
 */
class SavedFilesTest {
    private static final String COLUMNS = "id Int32; name String; seen_on Date";
    private static final String CLEAN = "(1,'Ann','2024-03-25'),(2,'Bo','2024-11-23')";

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '§', textBlock = """
            CSV ! id,name,seen_on~~1,Ann,2024-03-25~  ~,,~"","",""~2,Bo,2024-11-23~,,~~
            CSV ! id,name,seen_on^1,Ann,2024-03-25^2,Bo,2024-11-23^
            CSV ! id;name;seen_on^~1;Ann;25.03.2024^~2;Bo;23.11.2024^~;;^~
            CSV ! "id";"name";"seen_on"~"1";"Ann";"2024-03-25"~"2";"Bo";"2024-11-23"
            CSV ! id|name|seen_on~1|Ann|25 Mar 2024~2|Bo|Nov 23, 2024
            CSV ! id>name>seen_on~1>Ann>3/25/2024~2>Bo>11/23/24
            CSV ! sep=:^~id:name:seen_on^~1:Ann:2024-03-25^~2:Bo:2024-11-23
            CSV ! Visits,,~,,~id,name,seen_on~1,Ann,2024-03-25~2,Bo,2024-11-23
            CSV ! "Visits" in 2024~Source: x, y~id;name;seen_on~1;Ann;2024-03-25~2;Bo;2024-11-23
            CSV ! Name,Export 3~id,name,seen_on~1,Ann,2024-03-25~2,Bo,2024-11-23
            CSV ! ```csv~id,name,seen_on~1,Ann,2024-03-25~2,Bo,2024-11-23~```
            CSV ! " Seen On ",ID,Name,Extra~2024-03-25,1,Ann,x~2024-11-23,2,Bo,y
            CSV ! id,name,SeenOn,,~1,Ann,2024-03-25,,~2,Bo,2024-11-23
            CSV ! id,name,seen_on~1,Ann,2024-03-25,,~2,Bo,2024-11-23,,
            CSV ! ID,id,name,seen_on~a,1,Ann,2024-03-25~b,2,Bo,2024-11-23
            CSV ! id,name,seen_on~1.0,Ann,2024-03-25 00:00:00~id,name,seen_on~2,Bo,2024-11-23T00:00:00.000Z
            TSV ! id>name>seen_on^~1>Ann>2024-03-25^~^~2>Bo>2024-11-23^~>>^~
            TSV ! id>name>seen_on^1>Ann>2024-03-25^2>Bo>2024-11-23^
            TSV ! Visits>>~Id >Name >Seen On >~ 1 >Ann> 2024-03-25>~2>Bo>2024-11-23>
            TSV ! "id">"name">"seen_on"~"1">"Ann">"2024-03-25"~"2">"Bo">"2024-11-23"
            TSV ! id,name,seen_on~1,Ann,2024-03-25~2,Bo,2024-11-23
            """)
    void aTableWithAHeaderReadsAsTheCleanOne(String format, String text) throws IOException {
        assertRead(format + "WithNames", COLUMNS, text, DEFAULTS, CLEAN);
        assertRead(format, COLUMNS, text, DEFAULTS, CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '§', textBlock = """
            CSV ! 1;Ann;2024-03-25~2;Bo;2024-11-23
            CSV ! ;;~"1";"Ann";"2024-03-25"~"2";"Bo";"2024-11-23"
            CSV ! sep=;~1;Ann;2024-03-25~2;Bo;2024-11-23
            CSV ! 1,Ann,2024-03-25^2,Bo,2024-11-23
            TSV ! "1">"Ann">"2024-03-25"~"2">"Bo">"2024-11-23"
            TSV ! 1>Ann>2024-03-25>^~2>Bo>2024-11-23>^~
            Values ! (1,'Ann','25/03/2024'),(2,'Bo','2024-11-23')
            JSONEachRow ! {"ID":"x","id":1,"Name":"Ann","Seen On":"25/03/2024"}{"id":2,"NAME":[],"name":"Bo","Name":1,"seen_on":"2024-11-23"}
            JSONEachRow ! // visits~[{"id":1,"name":"Ann","seen_on":"2024-03-25"}, /* x */ {"id":2,"name":"Bo","seen_on":"2024-11-23"},]~// end
            """)
    void rowsReadAsTheCleanOnes(String format, String text) throws IOException {
        assertRead(format, COLUMNS, text, DEFAULTS, CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '§', textBlock = """
            CSV ! a Float64 ! "1,234.5"~"1,234"~(7.25)~7.25-~−1~１２ ! (1234.5),(1234),(-7.25),(-7.25),(-1),(12)
            CSV ! a Decimal(18, 2); b Int32 ! 1.234,5;12.000~0,125;1 000~1'234,5 €;1 ! (1234.5,12000),(0.12,1000),(1234.5,1)
            CSV ! a Int64 ! "12,000"~12.0~1.2E+3~"$12,34,567"~-0.0 ! (12000),(12),(1200),(1234567),(0)
            CSV ! a Int8; b Nullable(Int8); c Date; d Nullable(String) ! 1,"","",""~2,NA,,NA~3,NULL,, ! (1,NULL,'1970-01-01',''),(2,NULL,'1970-01-01','NA'),(3,NULL,'1970-01-01',NULL)
            TSV ! a Int8; b Nullable(Int8); c Nullable(Date) ! 1>> ! (1,NULL,NULL)
            CSV ! a Bool; b Enum8('web' = 1, 'Web' = 2, 'shop' = 3) ! "TRUE"," SHOP"~" no",Web ! (true,'shop'),(false,'Web')
            CSV ! a DateTime ! 5/5/2024 1:02 PM~03.05.2024 10:20 ! ('2024-05-05 13:02:00'),('2024-05-03 10:20:00')
            CSV ! a Int8 ! 1~~2~~ ! (1),(2)
            CSV ! a Nullable(Int8) ! 1~~2~~ ! (1),(NULL),(2)
            TSV ! a String ! x~~ ! ('x'),('')
            TSV ! a String; b String ! >~"x, y">"a ""b"" c" ! ('',''),('"x, y"','"a ""b"" c"')
            CSV ! a String; b String ! x,~y;z,a ! ('x',''),('y;z','a')
            CSVWithNames ! id Int8; a String; b String ! id,x,y~1,a,b ! (1,'','')
            CSVWithNames ! day Int8; sales Int8 ! Sales~day,sales~1,2 ! (1,2)
            CSVWithNames ! a String; b Int8 ! a,b~x,1~Total,~Total,2 ! ('x',1),('Total',0),('Total',2)
            CSV ! a Nullable(Int8); b Nullable(String) ! ,~1,x~,~~2,y~, ! (NULL,NULL),(1,'x'),(NULL,NULL),(2,'y'),(NULL,NULL)
            CSV ! a Nullable(Int8); b Nullable(String) ! , ! (NULL,NULL)
            CSV ! a Nullable(Int8); b Nullable(String) ! ,~b,a~x,1~, ! (1,'x')
            CSV ! a String; b Nullable(Int8) ! " ",~, ! (' ',NULL)
            CSVWithNames ! q11 Int8; q1_2 Int8; b Int8 ! q1_1,Q1 2,b~7,8,2 ! (0,8,2)
            CSVWithNames ! id Int8; b Int8 ! _id,b~7,2 ! (0,2)
            JSONEachRow ! a Array(Nullable(Date)); b Nullable(String) ! {"a":[""],"b":""} ! ([NULL],'')
            JSONEachRow ! a DateTime64(3); b DateTime ! {"a":1.7000000001239E9,"b":1700000000.9}{"a":-0.5} ! ('2023-11-14 22:13:20.123','2023-11-14 22:13:20'),('1969-12-31 23:59:59.500','1970-01-01 00:00:00')
            JSONEachRow ! n.a Array(Int8); n.b Array(String) ! {"N":[{"A":"x","a":1},null,{"B":"y","c":0}]}{"n":{"a":[2],"b":["z"]}}{"n":5} ! ([1,0,0],['','','y']),([2],['z']),([],[])
            JSONEachRow ! a Float64 ! {"A":NaN} ! (nan)
            """)
    void valuesAreReadAsTheyWereMeant(String format, String columns, String text, String expected) throws IOException {
        assertRead(format, columns, text, DEFAULTS, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '§', textBlock = """
            CSV ! a DateTime ! 3/5/2024 10:20 ! date_time_input_format ! best_effort_us ! ('2024-03-05 10:20:00')
            CSV ! a Date ! 03-05-2024 ! date_time_input_format ! best_effort ! ('2024-05-03')
            CSV ! a Date ! 24-03-15 ! date_time_input_format ! best_effort ! ('2015-03-24')
            Values ! a DateTime ! ('3/5/2024 10:20') ! date_time_input_format ! best_effort ! ('2024-05-03 10:20:00')
            JSONEachRow ! a Date ! {"a":"3/5/2024"} ! date_time_input_format ! best_effort_us ! ('2024-03-05')
            CSV ! a Int8; b Float64 ! 1;1,234 ! input_format_decimal_separator ! , ! (1,1.234)
            CSV ! a Float64 ! "1,234" ! input_format_decimal_separator ! . ! (1234)
            CSV ! a Int32 ! 12.000 ! input_format_decimal_separator ! . ! (12)
            CSV ! a Int8; b Float64 ! 1;1.234~2;2,5 ! input_format_decimal_separator ! , ! (1,1234),(2,2.5)
            CSV ! a Int8; b Float64 ! 1;2,5~2;1.234 ! input_format_decimal_separator ! , ! (1,2.5),(2,1234)
            TSV ! a String ! "x, y"^~ ! format_csv_allow_double_quotes ! 0 ! ('"x, y"')
            TSV ! a String ! "x; y"^~ ! format_csv_allow_double_quotes ! 0 ! ('"x; y"')
            CSVWithNames ! a String; z Int8 ! a,b~x,y~a,z~p,1 ! input_format_csv_skip_first_lines ! 2 ! ('p',1)
            TSVWithNames ! a String ! a~"x ""y"" z" ! format_csv_allow_double_quotes ! 0 ! ('"x ""y"" z"')
            """)
    void whatIsAmbiguousNamesTheSettingThatDecides(
            String format, String columns, String text, String setting, String value, String expected)
            throws IOException {
        assertRefused(format, columns, text, setting);
        assertRead(format, columns, text, Samples.settings(setting, value), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '§', textBlock = """
            CSV ! a Int64 ! 1.23457E+11 ! lost its last digits
            CSV ! a Int64 ! 1.5 ! no point
            CSV ! a Int64 ! 10² ! number alone
            CSV ! a Float64 ! 25% ! no unit
            CSV ! a Float64 ! $1~€2 ! another currency
            CSV ! a Float64 ! 1.2.3 ! Cannot parse '1.2.3'
            CSV ! a Date ! 45356 ! serial number
            CSV ! a DateTime ! 45356.43 ! serial number
            CSV ! a Date ! 25/03/2024 10:20 ! DateTime
            CSV ! a Date ! Mar 2024 ! YYYY-MM-DD
            CSV ! a DateTime ! 10:20 ! a date and a time
            CSV ! a DateTime ! 5 Mar 23 ! a date and a time
            CSV ! a Enum8('web' = 1, 'Web' = 2) ! WEB ! element of the Enum
            CSVWithNames ! a Int8; b Int8 ! a,b~1,2~Total,2 ! holds totals
            CSVWithNames ! a String; b Date; c Int8 ! a,b,c~x,2024-03-25,2~Total,,2~~ ! labelled as a total
            CSVWithNames ! a Int8; b Float64 ! a,b~,kg~1,2 ! units
            CSVWithNames ! a Int8; b Int8 ! x,y~1,2~a,b~3,4 ! names none of the columns
            CSVWithNames ! seen_on Int8; b Int8 ! Seen On,seen-on,b~1,2,3 ! given twice
            TSV ! a Int8; b String; c Int8 ! 1>"x~y">2 ! use the format CSV
            JSONEachRow ! ab Int8 ! {"Ab":1,"AB":2} ! equally like
            JSONEachRow ! a Int8 ! {"a":1,} ! no comma after the last
            JSONEachRow ! a DateTime64(3) ! {"a":1700000000123.0} ! cannot hold
            """)
    void whatCannotBeReadNamesTheCause(String format, String columns, String text, String cause) {
        assertRefused(format, columns, text, cause);
    }

    @Test
    void aTitleAboveTextIsNoRow() throws IOException {
        assertThat(streamed("CSV", "a String; b String", bytes("Visits~A,B~x,y"), DEFAULTS))
                .isEqualTo("('x','y')");
    }

    @Test
    void aDocumentThatWrapsItsRowsIsNoRowOfDefaults() {
        assertThatThrownBy(() -> streamed("JSONEachRow", COLUMNS, bytes("{\"n\":1,\"data\":[{\"id\":1}]}"), DEFAULTS))
                .hasMessageContaining("under its key 'data'");
    }

    @Test
    void aHeaderThatIsAMessageOfItsOwnIsPassedOverOnlyInTheColumnsOrder() {
        Decoder decoder = Samples.decoder("CSV", fields(COLUMNS), DEFAULTS);
        byte[] inOrder = bytes("Id,Name,Seen On");
        byte[] reordered = bytes("id,seen_on,name");

        decoder.decodeMessage(inOrder, 0, inOrder.length);

        assertThat(decoder.rowCount()).isZero();
        assertThatThrownBy(() -> decoder.decodeMessage(reordered, 0, reordered.length))
                .hasMessageContaining("Declare the columns as the header has them");
    }

    @Test
    void aMessageIsNotReadByTheConventionsOfTheOneBefore() throws IOException {
        List<Field> fields = fields("a Int8; b Float64");
        Decoder decoder = Samples.decoder("CSV", fields, DEFAULTS);
        for (String text : List.of("1;2,5 €", "2,1.234", "3,$4")) {
            decoder.decodeMessage(bytes(text), 0, bytes(text).length);
        }

        assertThat(printed(fields, Samples.rows(decoder.takeBlock()))).isEqualTo("(1,2.5),(2,1.234),(3,4)");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3000})
    void utf16WithAByteOrderMarkIsRead(int rows) throws IOException {
        String text = "\uFEFFa\tb\r\n" + "1\té😀\r\n".repeat(rows);
        String expected = ",(1,'é😀')".repeat(rows).substring(1);
        for (Charset charset : List.of(UTF_16LE, UTF_16BE)) {
            byte[] data = text.getBytes(charset);
            assertRead("TSVWithNames", "a Int8; b String", data, DEFAULTS, expected);
            assertRefused("TSVWithNames", "a Int8; b String", Arrays.copyOf(data, data.length - 1), "UTF-16");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"~", "^"})
    void aLongFileKeepsTheDialectOfItsStart(String lineEnd) throws IOException {
        String text = "Title" + lineEnd + "a;b" + lineEnd + ("1;some text, with a comma" + lineEnd).repeat(120_000);
        Decoder decoder = Samples.decoder("CSV", fields("a Int8; b String"), DEFAULTS);

        decoder.decodeStream(new ByteArrayInputStream(bytes(text)), Integer.MAX_VALUE, Long.MAX_VALUE);

        assertThat(decoder.rowCount()).isEqualTo(120_000);
    }

    private static void assertRead(String format, String columns, String text, Settings settings, String expected)
            throws IOException {
        assertRead(format, columns, bytes(text), settings, expected);
    }

    private static void assertRead(String format, String columns, byte[] data, Settings settings, String expected)
            throws IOException {
        assertThat(streamed(format, columns, data, settings))
                .as("a file in " + format)
                .isEqualTo(expected);
        assertThat(sent(format, columns, data, settings))
                .as("a message in " + format)
                .isEqualTo(expected);
    }

    private static void assertRefused(String format, String columns, String text, String cause) {
        assertRefused(format, columns, bytes(text), cause);
    }

    private static void assertRefused(String format, String columns, byte[] data, String cause) {
        assertThatThrownBy(() -> streamed(format, columns, data, DEFAULTS))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(cause);
        assertThatThrownBy(() -> sent(format, columns, data, DEFAULTS))
                .isInstanceOf(DataException.class)
                .hasMessageContaining(cause);
    }

    private static String streamed(String format, String columns, byte[] data, Settings settings) throws IOException {
        List<Field> fields = fields(columns);
        return printed(
                fields, Samples.decodeAll(Samples.decoder(format, fields, settings), new ByteArrayInputStream(data)));
    }

    private static String sent(String format, String columns, byte[] data, Settings settings) throws IOException {
        List<Field> fields = fields(columns);
        Decoder decoder = Samples.decoder(format, fields, settings);
        decoder.decodeMessage(data, 0, data.length);
        return printed(fields, Samples.rows(decoder.takeBlock()));
    }

    private static String printed(List<Field> fields, List<List<Object>> rows) throws IOException {
        return new String(Samples.encode("Values", fields, DEFAULTS, Block.ofRows(fields, rows)), UTF_8).strip();
    }

    private static List<Field> fields(String columns) {
        return Arrays.stream(columns.split("; "))
                .map(column -> column.split(" ", 2))
                .map(parts -> new Field(parts[0], Parser.type(parts[1])))
                .toList();
    }

    private static byte[] bytes(String text) {
        return text.replace('~', '\n').replace('^', '\r').replace('>', '\t').getBytes(UTF_8);
    }
}
