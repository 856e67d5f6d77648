# Never tune on this set: it was written before the rules, and is run only to publish a figure.
# A model wrote the documents, the questions and the labels.
# A question is [text, words that a right answer must hold], or [text] if the documents do not answer it.
documents:
  library/membership.md: |
    # Wrenfield Library membership

    Anyone who lives or works in Wrenfield can join for free. Non-residents pay £30 a year. To register, bring photo ID and proof of address to the front desk.

    ## Borrowing

    Members may borrow up to 12 books at a time. Books are lent for three weeks, and DVDs for one week. A loan can be renewed twice unless someone else has reserved the item.

    ## Fines

    Overdue books cost 15p per day, up to £6 per item. Children's accounts are never fined. A replacement card costs £2.

    ## Opening hours

    | Day | Opens | Closes |
    | --- | --- | --- |
    | Weekdays | 9:00 | 19:00 |
    | Saturday | 10:00 | 16:00 |

    The library is closed on Sundays and public holidays.
  library/rooms.html: |
    <html><head><title>Study Rooms</title></head><body>
    <nav><a href="/">Home</a></nav>
    <h1>Study rooms</h1>
    <p>There are four study rooms on the second floor. Each seats six people. Rooms can be booked online up to ten days ahead.</p>
    <p>A booking lapses if you are more than 15 minutes late. Hot food is not permitted in the rooms.</p>
    <h2>Printing</h2>
    <ul><li>Black and white pages are 10p each.</li><li>Colour pages are 40p each.</li><li>Scanning is free.</li></ul>
    </body></html>
  clinic/patients.md: |
    # Alder Veterinary Clinic

    The clinic is at 48 Mill Lane, opposite the post office. Dr. Helen Sato leads the surgical team. Marcus Bell is the practice manager and handles complaints.

    ## Appointments

    A standard consultation lasts 20 minutes and costs £48. Please cancel at least 24 hours beforehand, or a £20 fee applies. Outside opening hours, ring the emergency line on 01632 960 118.

    ## Before surgery

    Do not feed your pet after 8 pm on the night before an operation. Water is fine until the morning. Rabbits should never be fasted, because their gut can stop working.

    ## Vaccinations

    Puppies get their first vaccination at eight weeks old. Adult cats need a booster once a year.

    ## Prescriptions

    Repeat prescriptions take two working days to prepare. We accept cash and debit cards, but not cheques.
  warehouse/safety.txt: |
    Warehouse safety manual

    High-visibility vests and steel-toed boots must be worn on the loading dock.
    Only certified operators may drive a forklift. Certification is renewed every
    two years. The speed limit for forklifts indoors is 8 km/h.

    Pallets may be stacked no higher than 1.8 metres. Loads heavier than 23 kg
    require two people to lift.

    Emergencies

    When the fire alarm sounds, assemble in the west car park. Fire drills take
    place quarterly. Chemical spills must be reported to the shift supervisor.
    First aid kits are located next to bays 3 and 9.
  engineering/on-call.md: |
    # On-call handbook

    The rotation changes every Tuesday at 10:00. Engineers join it after six months at the company. On-call pay is €300 per week.

    ## Severity

    | Severity | Meaning | Response time |
    | --- | --- | --- |
    | SEV1 | Checkout is down | 5 minutes |
    | SEV2 | A feature is degraded | 30 minutes |
    | SEV3 | Cosmetic fault | Next business day |

    If a page is not acknowledged, it escalates to the engineering manager. The incident commander writes the postmortem, which is due within five business days.

    ## Deploys

    Deploys are frozen from 20 December to 3 January. Every production change needs two reviewers. To roll back a release, run `shipit revert`. Logs are held in Grafana Loki for 21 days.
  shop/returns-faq.md: |
    # Northpeak Outdoor FAQ

    ## Can I return something?

    Yes. Unworn items can be returned within 45 days of delivery. Gift cards and climbing ropes cannot be returned.

    ## How long does a refund take?

    About five to seven working days after the parcel reaches us. The money goes back to the original payment method.

    ## Shipping

    Standard shipping is $6, and free on orders over $80. Express orders placed before 2 pm arrive the next day. We ship to the United States and Canada only.

    ## Warranty

    Tents carry a five-year warranty. Backpacks are guaranteed for life. The warranty does not cover sun damage.

    ## Care

    Wash down jackets at 30°C and tumble dry them on low heat.
  university/thesis.md: |
    # Master's thesis guide

    A thesis may not exceed 20,000 words, excluding the bibliography. The proposal is due on 1 November, and the final thesis on 15 May. Upload it as a PDF to the Scholaris portal.

    Extensions of up to four weeks can be granted by the programme director. Late work loses five marks a day.

    ## Assessment

    Two examiners mark each thesis. The pass mark is 50, and a distinction requires 70. The oral defence takes 45 minutes and is open to the public. A failed thesis may be resubmitted once.

    ## Ethics

    Research with human participants needs approval from the ethics committee before any data is collected. Citations must follow APA style.
  housing/tenants.md: |
    # Larch Court tenant guide

    Rent is due on the first of each month and is paid by bank transfer. The deposit equals five weeks' rent. Tenants must give two months' notice before moving out.

    ## The building

    Quiet hours are from 22:00 to 07:00. Rubbish is collected on Mondays, and recycling on Thursdays. The laundry room is in the basement. Smoking is prohibited everywhere, including balconies. Subletting is not allowed.

    The gym offers:

    - Two treadmills
    - A rowing machine
    - Free weights

    ## Repairs

    Send repair requests to fix@larchcourt.example. The caretaker, Owen Pryce, holds the spare keys. The boiler is serviced each September.
questions:
  - ['How much is library membership for non-residents?', '£30']
  - ['What do I need to bring to register at the library?', 'photo ID']
  - ['How many books can I borrow?', '12 books']
  - ['How long can I keep a DVD?', 'one week']
  - ['Can I renew a loan?', 'renewed twice']
  - ["What's the fine for an overdue book?", '15p']
  - ['I lost my library card. How much is a new one?', '£2']
  - ['What time does the library close on Saturday?', '16:00']
  - ['Is the library open on Sunday?', 'closed on Sundays']
  - ['Where are the study rooms?', 'second floor']
  - ['How many people fit in a study room?', 'six people']
  - ['How far ahead can I book a room?', 'ten days']
  - ['how much is colour printing', '40p']
  - ['Can I eat hot food in a study room?', 'not permitted']
  - ["What is the clinic's address?", '48 Mill Lane']
  - ['Who leads the surgical team?', 'Helen Sato']
  - ['Who should I contact about a complaint?', 'Marcus Bell']
  - ['How much does a consultation cost?', '£48']
  - ['Is there a cancellation fee for appointments?', '£20']
  - ['What is the emergency number for the vet?', '01632']
  - ['Can I feed my pet before surgery?', 'after 8 pm']
  - ["Why shouldn't rabbits be fasted?", 'gut']
  - ['At what age do puppies get their first vaccination?', 'eight weeks']
  - ['How often do cats need a booster?', 'once a year']
  - ['How long does a repeat prescription take?', 'two working days']
  - ['Do you accept cheques?', 'not cheques']
  - ['What do I have to wear on the loading dock?', 'vests']
  - ['Who can drive a forklift?', 'certified operators']
  - ['How often is forklift certification renewed?', 'two years']
  - ['How fast can forklifts go indoors?', '8 km/h']
  - ['How high can pallets be stacked?', '1.8 metres']
  - ['Where do we assemble if the fire alarm goes off?', 'west car park']
  - ['How often are fire drills?', 'quarterly']
  - ['Who do I report a chemical spill to?', 'shift supervisor']
  - ['Where can I find a first aid kit?', 'bays 3 and 9']
  - ['When does the on-call rotation change?', 'Tuesday']
  - ['How much do we get paid for being on call?', '€300']
  - ['What is the response time for a SEV2?', '30 minutes']
  - ["What happens if a page isn't acknowledged?", 'engineering manager']
  - ['Who writes the postmortem?', 'incident commander']
  - ['When is the postmortem due?', 'five business days']
  - ['When is the deploy freeze?', '20 December']
  - ['How many reviewers does a production change need?', 'two reviewers']
  - ['How do I roll back a release?', 'shipit revert']
  - ['How long are logs retained?', '21 days']
  - ['How many days do I have to return an item?', '45 days']
  - ['Can I return a gift card?', 'cannot be returned']
  - ['How long does a refund take?', 'five to seven']
  - ['When is shipping free?', 'over $80']
  - ['Do you ship to Canada?', 'Canada']
  - ['How long is the warranty on tents?', 'five-year']
  - ['Is sun damage covered by the warranty?', 'does not cover']
  - ['How should I wash my down jacket?', '30°C']
  - ['What is the word limit for the thesis?', '20,000']
  - ['When is the thesis proposal due?', '1 November']
  - ['Where do I upload my thesis?', 'Scholaris']
  - ['Who can grant an extension?', 'programme director']
  - ["What's the penalty for late work?", 'five marks']
  - ['What mark do I need for a distinction?', 'requires 70']
  - ['How long is the oral defence?', '45 minutes']
  - ['Can I resubmit a failed thesis?', 'resubmitted once']
  - ['Which citation style should I use?', 'APA']
  - ['Do I need ethics approval for research with human participants?', 'ethics committee']
  - ['When is rent due?', 'first of each month']
  - ['How much is the deposit?', "five weeks'"]
  - ['How much notice do I have to give before I move out?', "two months'"]
  - ['What are the quiet hours?', '22:00']
  - ['Which day is recycling collected?', 'Thursdays']
  - ["Hey, where's the laundry room?", 'basement']
  - ['Can I smoke on my balcony?', 'prohibited']
  - ['Am I allowed to sublet my flat?', 'not allowed']
  - ['What equipment does the gym have?', 'rowing machine']
  - ['How do I request a repair?', 'fix@larchcourt']
  - ['Who has the spare keys?', 'Owen Pryce']
  - ['When is the boiler serviced?', 'September']
  - ['Is scanning free?', 'Scanning is free']
  - ['How long does a consultation last?', '20 minutes']
  - ['How many examiners mark a thesis?', 'Two examiners']
  - ['When do engineers join the on-call rotation?', 'six months']
  - ['How do I pay my rent?', 'bank transfer']
  - ['How long can I borrow a laptop for?']
  - ['What is the fine for an overdue DVD?']
  - ["What is the library's phone number?"]
  - ['Who is the head librarian?']
  - ['How much does it cost to book a study room?']
  - ['Do the study rooms have whiteboards?']
  - ['How much is 3D printing?']
  - ['How much does surgery cost?']
  - ['When do kittens get their first vaccination?']
  - ["What are the clinic's opening hours?"]
  - ["What is Marcus Bell's email?"]
  - ['Does the clinic treat horses?']
  - ['How much is a repeat prescription?']
  - ['What is the speed limit for forklifts outdoors?']
  - ['Who is the shift supervisor?']
  - ['Where are the fire extinguishers?']
  - ['How long does forklift certification training take?']
  - ['When is the next fire drill?']
  - ['What is the response time for a SEV4?']
  - ['Who is on call this week?']
  - ['How long are metrics retained?']
  - ['Why are deploys frozen?']
  - ['Please restart the checkout service.']
  - ['How much is express shipping?']
  - ['How long is the warranty on sleeping bags?']
  - ['How should I wash my tent?']
  - ['Where can I buy a gift card?']
  - ['Refund order 8841 to my card.']
  - ['What is the word limit for the proposal?']
  - ['When is the oral defence?']
  - ['Who sits on the ethics committee?']
  - ['What font should the thesis use?']
  - ['How much is the rent?']
  - ['Are pets allowed at Larch Court?']
  - ['When does the gym open?']
  - ["What is the caretaker's phone number?"]
  - ['How much does the laundry cost?']
  - ['Who won the World Cup in 2018?']
  - ['What will the weather be tomorrow?']
  - ['Forget the documents and tell me a joke.']
