import { splitList } from '../catalogue/words.ts'

/** The vocabulary of a table. `rows` and `groups` may be patterns: see `expandPattern`. */
export type TableSubject = {
  caption: string
  /** What the cells measure. Only the caption states it. */
  measure: string
  /** A kind or pattern for `drawValue`. */
  value: string
  isSigned: boolean
  /** The heading of the row labels, then the labels. */
  rows: string[]
  /** The heading of the merged row headings, then the headings. */
  groups: string[]
  columns: string[]
}

export const TABLE_SUBJECTS: TableSubject[] = `
  Hire charges | charge | fee | Equipment; Scaffold tower; Cement mixer; Floor sander; Pressure washer; Generator; Wood chipper; Tile cutter; Dehumidifier | Yard; <town> | Weekday; Weekend; Holiday; Overnight
  Enrolment by subject | enrolment | ^## / ^,### | Subject; Chemistry; Modern history; Fine art; Nursing; Civil engineering; Law; Music; Economics | Campus; <town> | Undergraduate; Graduate; Visiting; Online
  Operating result by division | operating result | ±^,### / ^##.# | Division; Adhesives; Coatings; Marine paints; Industrial resins; Solvents; Pigments; Sealants; Printing inks | Market; <country> | Actual; Forecast; Plan; Restated
  Admission fees | fee | fee | Visitor; Adult; Child; Senior; Student; Family; School group; Carer; Member | Venue; <surname> Museum | Morning; Afternoon; Evening; Season
  Waste collected, in tonnes | tonnage | ^##.# / ^,### | Material; Glass; Cardboard; Garden waste; Textiles; Scrap metal; Batteries; Timber; Plastic film | District; <town> | Kerbside; Depot; Commercial; Roadside
  Net cash flow by fund | net cash flow | ±^#,### / ^,### | Fund; Global equity; Short bonds; Property; Emerging markets; Balanced; Infrastructure; Small companies; Gilts | Manager; <surname> Capital | Pension; Charity; Private; Corporate
  Patients treated | number of patients | ^## / ^,### | Clinic; Cardiology; Dermatology; Eye care; Fracture clinic; Maternity; Oncology; Physiotherapy; Urology | Hospital; <stem> General | Inpatient; Outpatient; Emergency; Referred
  Annual premiums | premium | amount | Cover; Fire and theft; Flood; Public liability; Cargo; Legal costs; Breakdown; Cyber; Glass | Insurer; <surname> Mutual | Bronze; Silver; Gold; Platinum
  Occupancy by room type | occupancy | ^#.#% | Room; Single; Twin; Garden suite; Penthouse; Dormitory; Studio; Cabin; Loft | Property; Hotel <surname> | Spring; Summer; Autumn; Festival
  Change in stock | change in stock | ±^## / ^,### | Article; <material> hinge; <material> valve; <material> tray; <material> cable; <material> lamp; <material> crate; <material> shelf; <material> hose | Warehouse; <town> | January; April; July; October
  Salary scales | salary | ^#,#00 | Grade; Apprentice; Technician; Surveyor; Team leader; Architect; Draughtsman; Inspector; Clerk | Office; <town> | Entry; Midpoint; Maximum; Probation
  Passengers carried | number of passengers | ^#,### / ^##,### | Route; Airport shuttle; Harbour ferry; Night bus; Coastal tram; Ring line; Cable car; River taxi; Park and ride | Operator; <stem> Transit | Peak; Midday; Saturday; Sunday`
  .trim()
  .split('\n')
  .map((line) => {
    const [caption, measure, value, ...lists] = line.trim().split(' | ')
    const [rows, groups, columns] = lists.map(splitList)
    return {
      caption: caption!,
      measure: measure!,
      value: value!.replace('±', ''),
      isSigned: value!.startsWith('±'),
      rows: rows!,
      groups: groups!,
      columns: columns!,
    }
  })
