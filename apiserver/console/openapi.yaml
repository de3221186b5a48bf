openapi: 3.0.3
info: {title: Console, version: "1"}
paths:
  /console:
    get:
      operationId: getConsole
      tags: [Console]
      summary: Open the web console
      responses:
        "200": {description: "The page, if the path ends in a slash."}
        "302": {description: Leads to the path with a slash.}
        "304": &unchanged {description: The browser's copy is current.}
  /console/{folder}/{file}:
    get:
      operationId: getConsoleFile
      tags: [Console]
      summary: Get a script, style sheet or image of the console
      parameters:
        - {name: folder, in: path, required: true, schema: {type: string}}
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The file.}
        "304": *unchanged
        "404": {description: There is no such file.}
