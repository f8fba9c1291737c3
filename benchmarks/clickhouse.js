// Serves ClickHouse's embedded build on loopback: the body of a POST is a statement, and the answer is TabSeparated.
const http = require('node:http');
const { Session } = require('chdb');

const session = new Session(process.argv[2]);

const server = http.createServer(async (request, response) => {
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  try {
    const result = await session.queryAsync(Buffer.concat(chunks).toString(), { format: 'TabSeparated' });
    response.end(result.bytes());
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
});
server.listen(0, '127.0.0.1', () => console.log(`ClickHouse is ready at http://127.0.0.1:${server.address().port} `));
