export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b> &amp;';

/** Text that goes wrong in a shell, in Python or in C++ unless it is quoted well. */
export const AWKWARD = 'it\'s "$HOME" `id` \\n !x %s )" é😀';

/** A lab::Everything, exactly as the server writes it. */
export const EVERYTHING = `{
  "scalars":{"flag":false,"i8":-128,"i16":2,"i32":0,"i64":-9223372036854775808,"u8":255,"u16":6,
    "u32":7,"u64":18446744073709551615,"f32":"-Infinity","f64":0.1,"color":"blue","level":"high",
    "rights":["write","own"]},
  "from":${JSON.stringify(`${AWKWARD}\r\n\0`)},"blob":"AP8iXA==",
  "tree":{"value":1,"children":[{"value":2,"children":[],"link":null}],
    "link":{"value":3,"children":[],"link":null}},
  "grid":[[1,2],[],[3]],"fixed":[4,5],"gaps":[null,0],
  "by_number":{"-1":[],"9007199254740993":["x"]},"by_flag":{"false":"low","true":"high"},
  "by_color":{"red":"NaN"},"by_pair":[[[1,2],null],[[3,4],5]],"twice":[null],"maybe_list":[],
  "choices":[{"none":null},{"int32":0},{"Item":{"sku":"A","count":0,"note":""}},{"list":[1]}],
  "tuple":["green",[1],null],
  "when":"2030-01-02T03:04:05.250Z","wait":"1.500s","marks":["7",";","\\n","\\u0000","é"],
  "lookalikes":{"m":1,"M":2,"user_id":"a","userid":"b","descriptor":"MW","letters":{"7":"é"},
    "LettersEntry":true}}`.replace(/\n */g, '');
