"""Runs `hints batch` on Apache Spark, and writes its lines as Parquet.

    spark-submit scan.py paths.txt report.parquet [FLAGS OF HINTS BATCH]

Every worker needs `hints`, and must see the files at the listed paths.
"""

import argparse
import json
import os
import shlex

from pyspark.sql import SparkSession

# Facts differ by format and by plugin, so they are a map and not columns: `facts['jvm']['classes']`.
SCHEMA = """
    schema INT, path STRING, container STRING, format STRING, compression STRING, size BIGINT, status STRING,
    entries BIGINT, facts MAP<STRING, MAP<STRING, STRING>>,
    problems ARRAY<STRUCT<severity: STRING, entry: STRING, offset: BIGINT, message: STRING>>
"""


def command(hints: str, flags: list[str]) -> str:
    """The command of one task. Spark gives a task one core."""
    batch = [hints, "batch", "--files-from", "-", "--jobs", "1", *flags]
    # A run on no files shows that it can start. After that, status 1 means that a file was bad, which its line says.
    return shlex.join(["sh", "-c", '"$@" </dev/null && { "$@"; [ $? -le 1 ]; }', "sh", *batch])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", help="a text file with one path on each line")
    parser.add_argument("output", help="the Parquet folder to write")
    parser.add_argument("--hints", default="hints", help="where the program is on the workers")
    parser.add_argument("--partitions", type=int, help="how many tasks to make")
    args, flags = parser.parse_known_args()

    spark = SparkSession.builder.appName("hints").getOrCreate()
    # Spark's text reader takes off a byte order mark and carriage returns.
    paths = spark.sparkContext.textFile(args.paths, args.partitions).filter(lambda path: bool(path.strip()))
    # A piped command gets no environment but this.
    env = {name: os.environ[name] for name in ("PATH", "HINTS_CACHE_DIR") if name in os.environ}
    lines = paths.pipe(command(args.hints, flags), env, checkCode=True)
    spark.read.json(lines, schema=SCHEMA, mode="FAILFAST").write.parquet(args.output)

    report = spark.read.parquet(args.output).where("container IS NULL")
    statuses = {row["status"]: row["count"] for row in report.groupBy("status").count().collect()}
    print(json.dumps(statuses, sort_keys=True))


if __name__ == "__main__":
    main()
