export function splitList(text: string): string[] {
  return text.trim().split(/\s*;\s*/)
}

/** Patterns for `<name>`: see `expandPattern`. People, firms and towns are put together from parts. */
export const WORDS: Record<string, string[]> = {
  given: splitList(`Ada; Bram; Cleo; Dario; Edith; Farid; Greta; Hugo; Imani; Jonas; Keiko; Lionel; Marta; Nils; Odile;
    Pavel; Quinn; Rosa; Silas; Tamsin; Umar; Vera; Walter; Ximena; Yusuf; Zora; Anil; Beth; Carl; Dina; Mei; Tom`),
  stem: splitList(`Alder; Bram; Cinder; Dun; Ember; Fenn; Gorse; Hollow; Ivel; Juni; Kestre; Lark; Marl; Nettle; Orrin;
    Pell; Quill; Rook; Sedge; Thistle; Umber; Vell; Wren; Yarrow; Zeller; Osk; Tarn; Brindle; Corv; Mallow`),
  ending: splitList('by; wick; holt; stead; mere; combe; sen; ova; etti; berg; ard; ow; lund; ski; mont; ez'),
  surname: splitList('<stem><ending>'),
  person: splitList(`<given> <surname>; <given> <surname>; <given> ~. <surname>; ~. ~. <surname>; ~. <surname>;
    Dr. <given> <surname>; <surname>, <given>; <given> <surname>`),
  trade:
    splitList(`Supply; Logistics; Foods; Instruments; Media; Textiles; Engineering; Laboratories; Printing; Freight;
    Software; Partners; Packaging; Electric; Marine; Health; Tool Works; Research; Holdings; Trading; Paper; Studios`),
  form: splitList('Inc.; LLC; Ltd; Co.; Corporation; Group; Company; Limited; LLP; GmbH'),
  company: splitList(`<surname> <trade> <form>; <surname> <trade>, Inc.; <surname> & <surname> <form>; <town> <trade>;
    <stem> <trade> <form>; ~~~ <trade> <form>; The <surname> <trade> Company; <town> Institute of <science>`),
  science: splitList('Technology; Public Health; Applied Science; Agriculture; Design'),
  town: splitList('<stem>ville; <stem>port; <stem> Falls; North <stem>ton; <stem> Springs; <stem>haven; Lake <stem>'),
  code: splitList('NY; CA; TX; OH; WA; IL; GA; NC; CO; MN; VA; OR; KY; MA'),
  state: splitList(`New York; Delaware; California; Texas; Ohio; Illinois; Nevada; Georgia; Oregon; Virginia; Florida;
    Massachusetts; New Jersey; North Carolina; Colorado; Minnesota`),
  country: splitList(
    'Canada; Germany; Japan; Brazil; India; Portugal; Kenya; Mexico; Norway; Vietnam; New Zealand; Italy',
  ),
  way: splitList('Street; St.; Avenue; Ave; Road; Rd.; Lane; Boulevard; Drive; Parkway'),
  street: splitList(
    '^## <stem> <way>; ^# <surname> <way>; ^### <stem> <way>, Suite ^##; P.O. Box ^###; ^## W. <stem> <way>',
  ),
  city: splitList('<town>, <code> #####; <town>, <code> #####-####; <town>, <state> #####; <town> ~~^ #~~'),
  address: splitList('<street>, <city>'),
  place: splitList('<town>; <town>, <code>; <town>, <state>'),
  venue: splitList('<surname> Hall; <stem> Conference Center; Hotel <surname>; <town> Public Library; <stem> Pavilion'),
  room: splitList('Room ^##; Hall ~; <stem> Room; Suite ^#; Lab ^~; Annex ^'),
  phone: splitList('(^##) 555-01##; ^##-555-01##; ^##.555.01##; +1 ^## 555 01##; ^##/555-01##; +44 20 7946 0###'),
  email: splitList('<given>.<surname>@example.com; <given>#@<stem>.example; office@<surname>.example'),
  web: splitList('www.<surname>.example; <stem><ending>.example.com'),
  id: splitList(`^#####; ^###; ^#######; ~~-####; ~~~-#####; ##-#####; ~######; ####/###; ~~##-###~; 00^####; ^##-###-##;
    ~-##-####; ^#####-^; ~~~####`),
  hour: splitList('7; 8; 9; 10; 11; 1; 2; 3; 4; 5'),
  minute: splitList('00; 00; 15; 30; 45; 10; 50'),
  time: splitList('<hour>:<minute> AM; <hour>:<minute> p.m.; <hour>:<minute> pm; 1#:<minute>; 0^:<minute>'),
  percent: splitList('^%; ^.#%; 1#%; ^#%; ^.##%'),
  count: splitList('^; ^#; ^#; ^##; ^,###'),
  few: splitList('2; 3; 4; 5; 6; 7; 8; 9; 12; 14'),
  weight: splitList('^# kg; ^## lbs; ^.# kg; ^#.# lb; ^,### lbs'),
  days: splitList(`thirty (30) days; sixty (60) days; ninety (90) days; ten (10) business days; fifteen (15) days; 45 days;
    14 days; 120 days; twenty days; five (5) working days; 21 calendar days; seven (7) days; 75 days; 180 days`),
  years: splitList(`one (1) year; two (2) years; three (3) years; five years; 18 months; twelve (12) months; 36 months;
    six (6) months; ten (10) years; 24 months; four (4) years; seven years; nine (9) months`),
  job: splitList(`Director; Vice President; Senior Analyst; Office Manager; Chief Financial Officer; Research Associate;
    Plant Supervisor; General Counsel; Program Coordinator; Head of <department>; Manager, <department>; Treasurer`),
  department: splitList(`Finance; Purchasing; Quality Assurance; Human Resources; Marketing; Product Development; Legal;
    Facilities; Field Sales; Information Systems; Public Affairs; Maintenance; Customer Care`),
  quality: splitList('Annual; Revised; Proposed; Regional; Interim; Preliminary; Quarterly; Joint; Extended; Pilot'),
  matter: splitList(`Safety; Packaging; Water Quality; Staffing; Warehouse; Consumer; Pricing; Energy; Training; Fleet;
    Nutrition; Records; Supplier; Flavor; Emissions; Retail`),
  effort: splitList('Review; Study; Program; Survey; Audit; Plan; Trial; Assessment; Campaign; Upgrade'),
  subject: splitList(`<quality> <matter> <effort>; <matter> <effort>; <matter> <effort> for <town>;
    <quality> <effort> of <matter> and <matter> Practices`),
  product: splitList('<stem> Plus; <stem> Lights; <surname> ^00; <stem> Classic; <stem>ex; <stem> Gold'),
  action: splitList('Replace; Inspect; Return; Recalibrate; Repaint; Relabel; Store; Test; Deliver'),
  thing: splitList(
    'the spare pumps; all sample cartons; the north gate; the cooling unit; both scales; the old shelving',
  ),
  when: splitList('before the next audit; as soon as parts arrive; during the night shift; once the floor is dry'),
  remark: splitList('<action> <thing>; <action> <thing> <when>; <action> <thing> and <thing> <when>'),
  carrier: splitList('<stem> Express; <surname> Freight; Ground; Air freight; Courier; Parcel post; 2nd Day Air'),
  material: splitList(
    'Steel; Copper; Nylon; Oak; Glass; Rubber; Canvas; Ceramic; Brass; Recycled; Heavy duty; Compact',
  ),
  part: splitList(`bracket; hose; panel; valve; tray; cable; filter; hinge; crate; lamp; binder; gasket; shelf; clamp;
    roller; funnel`),
  goods: splitList(
    '<material> <part>; <material> <part>; <material> <part>, ^# mm; <matter> consulting; <part> repair',
  ),
  grocery:
    splitList(`Coffee; Oat milk; Rye bread; Apples; Batteries; Notebook; Green tea; Olive oil; Soap; Rice; Tomato soup;
    Sandwich; Lemonade; Candles; Honey; Pasta; Yogurt; Envelopes`),
}

export const ABBREVIATIONS: Record<string, string[]> = {
  number: splitList('No.; #; No; Num.; Nbr'),
  account: splitList('Acct; Acct.; A/C'),
  amount: splitList('Amt; Amt.'),
  department: splitList('Dept.; Dept'),
  reference: splitList('Ref; Ref.'),
  telephone: splitList('Tel; Tel.'),
  phone: splitList('Tel; Tel.'),
  quantity: splitList('Qty; Qty.'),
  invoice: splitList('Inv.; Inv'),
  customer: splitList('Cust.; Cust'),
  balance: splitList('Bal.; Bal'),
  address: splitList('Addr.'),
  estimated: splitList('Est.'),
  payment: splitList('Pmt'),
  received: splitList("Rec'd"),
  required: splitList("Req'd"),
  manager: splitList('Mgr.'),
  weight: splitList('Wt.'),
  previous: splitList('Prev.'),
  description: splitList('Desc.'),
  representative: splitList('Rep; Rep.'),
  minimum: splitList('Min.'),
  attention: splitList('Attn; Attn.'),
  authorization: splitList('Auth.'),
  transaction: splitList('Trans.; Txn'),
}

/** Sentences that state no fact, so that none answers a question. */
export const FILLER = splitList(`Thank you for your continued interest in this work.;
  We have looked at the points that were raised and find most of them reasonable.;
  Several details remain open and will be settled in due course.;
  Please keep this copy with your other records.; Nothing here replaces earlier guidance unless it says so.;
  The results so far are broadly in line with what was expected.; Comments and corrections are welcome.;
  Much depends on how quickly the remaining material can be gathered.;
  Those concerned have been told, and no objection has been heard.;
  A fuller account will follow when the figures have been checked.;
  Conditions varied widely from one site to another, which makes comparison hard.;
  It would help to have the views of everyone who took part.; We regret any inconvenience that this may cause.;
  Earlier attempts ran into practical difficulties that have since been overcome.;
  The approach has the merit of being simple to explain and cheap to reverse.;
  Some of the assumptions are cautious, and may be relaxed as experience grows.;
  Progress has been steady, although not as rapid as had been hoped.;
  Care should be taken not to read too much into small differences.`)

export const LEGAL_FILLER = splitList(`Each party shall act reasonably and in good faith in applying this section.;
  No delay in exercising a right under this section operates as a waiver of it.;
  The rights in this section are in addition to any other remedy available at law or in equity.;
  This section applies to each party's successors in the same way as to that party.;
  If any part of this section is held invalid, the remainder continues in full force and effect.;
  Each party shall sign such further papers as are needed to give effect to the foregoing.;
  The foregoing is subject to any mandatory rule that the parties cannot vary by contract.;
  Headings are for convenience only and do not affect the meaning of this provision.`)
